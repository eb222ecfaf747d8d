"""Lattices as commands take them: decode directories, archive files or Kaldi specifiers."""

from __future__ import annotations

import argparse


def add_lattices_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lattices", nargs="+", help="decode directory, archive or Kaldi specifier")
