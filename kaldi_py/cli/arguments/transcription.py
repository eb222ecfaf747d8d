"""The options that `transcribe` and `calibrate` share."""

from __future__ import annotations

import argparse
import sys
from typing import Any

from kaldi_py.cli.command import boolean


def encoding_name(name: str) -> str:
    try:
        if " a".encode(name) == b" a":
            return name
    except (LookupError, ValueError):
        pass
    raise argparse.ArgumentTypeError(f"'{name}' is not an encoding that Kaldi's files can have")


def add_decoding_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--lmwt", type=float, help="LM weight (default: the one that scoring chose)")
    add("--wip", type=float, help="word insertion penalty (default: likewise, or else 0)")
    add(
        "--decode-mbr",
        type=boolean,
        default=False,
        metavar="true|false",
        help="take the words of minimum Bayes risk, not those of the best path",
    )
    add("--beam", type=float, default=6.0, help="pruning beam before MBR decoding (default 6)")
    add("--encoding", type=encoding_name, help="encoding of the words, if it is not UTF-8")


def decoding_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """As arguments of `transcribe`."""
    return {
        "lm_weight": arguments.lmwt,
        "penalty": arguments.wip,
        "mbr_beam": arguments.beam if arguments.decode_mbr else None,
        "progress": True,
    }


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr, flush=True)
