"""Combine several systems' decodes by minimum Bayes risk, into a scored decode.

Words are matched by spelling, so the systems may have different words.txt files. With
--params-from the data directory may be left out, and then nothing is scored.
"""

from __future__ import annotations

import argparse
import os

from kaldi_py.cli.arguments import scoring as score_options
from kaldi_py.recipe.lattice_files import is_lattice_file
from kaldi_py.rescoring.combination.combine import combine
from kaldi_py.table.outputs import print_text

GROUP = "Working with decodes"
EXAMPLE = (
    "kaldi-py combine data/test exp/tri1/decode_test exp/tri2/decode_test exp/both/decode_test"
)

expand_arguments = score_options.expand_arguments


def weight_list(text: str) -> list[float]:
    return [float(field) for field in text.replace(":", ",").split(",")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, tuned = parser.add_argument, "default: as --params-from"
    parser.usage = "%(prog)s [options] [data] decode decode [decode ...] output"
    add(
        "inputs",
        nargs="+",
        metavar="[data] decode",
        help="the references, then two or more decodes",
    )
    add("output", help="a new directory, or an earlier combination of the same decodes")
    add("--weights", type=weight_list, metavar="LIST", help=f"as in 0.6,0.4 ({tuned}, or equal)")
    add("--beam", type=float, help=f"prune each system first ({tuned}, or no pruning)")
    add(
        "--graph",
        action="append",
        metavar="DIR",
        help="directory with words.txt; once, or once per decode (default: each decode's own)",
    )
    score_options.add_score_options(parser, without=("decode-mbr", "beam"))
    add("--json", action="store_true", help="print the result as JSON")


def _is_decode(path: str) -> bool:
    names = os.listdir(path) if os.path.isdir(path) else []
    return any(is_lattice_file(name) or name == "num_jobs" for name in names)


def run(arguments: argparse.Namespace) -> int:
    options = dict(vars(arguments))
    decodes, as_json = options.pop("inputs"), options.pop("json")
    data = None if _is_decode(decodes[0]) else decodes.pop(0)
    result = combine(data, decodes, **options, progress=True)
    if as_json:
        from kaldi_py.cli.arguments.text import print_json

        print_json(result.as_dict())
    else:
        print_text(f"{result}\n")
    return 0
