"""Lattices as commands take them: decode directories, archive files or Kaldi specifiers."""

from __future__ import annotations

import argparse
import os

from kaldi_py.scoring.decode_dir import lattice_files
from kaldi_py.table.inputs import open_file
from kaldi_py.table.reader import archive_entries, read_table, table_label
from kaldi_py.table.specifier import is_specifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from kaldi_py.lattice.lattice import Lattice
    from kaldi_py.table.source import Source


def add_lattices_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lattices", nargs="+", help="decode directory, archive or Kaldi specifier")


def named_lattices(
    names: list[str], read: Callable[[Source], Lattice]
) -> Iterator[tuple[str, str, Lattice]]:
    """The file, key and lattice of each entry."""
    for name in names:
        if name == "-" or is_specifier(name):
            rspecifier = "ark:-" if name == "-" else name
            label = table_label(rspecifier)
            yield from ((label, *entry) for entry in read_table(rspecifier, read))
            continue
        for path in lattice_files(name) if os.path.isdir(name) else [name]:
            yield from ((path, *entry) for entry in archive_entries(open_file(path), read))
