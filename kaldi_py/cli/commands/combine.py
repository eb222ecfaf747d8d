"""Combine several systems' decodes by minimum Bayes risk, and score the result.

Words are matched by spelling, so the systems may have different words.txt files.
"""

from __future__ import annotations

import argparse

from kaldi_py.cli.arguments import scoring as score_options
from kaldi_py.errors import some_keys
from kaldi_py.rescoring.combine import combine_decodes
from kaldi_py.scoring.summary import summary
from kaldi_py.table.outputs import print_text

GROUP = "Working with decodes"
EXAMPLE = (
    "kaldi-py combine data/test exp/tri1/decode_test exp/tri2/decode_test exp/both/decode_test"
)

expand_arguments = score_options.expand_arguments


def weight_list(text: str) -> list[float]:
    return [float(field) for field in text.replace(":", ",").split(",")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", help="data directory, with text and utt2spk")
    add("decodes", nargs="+", metavar="decode", help="two or more decode directories")
    add("output", help="the directory for the results")
    add("--weights", type=weight_list, metavar="LIST", help="as in 0.6,0.4 (default: equal)")
    add(
        "--graph",
        action="append",
        metavar="DIR",
        help="directory with words.txt; once, or once per decode (default: beside each decode)",
    )
    score_options.add_score_options(parser, without=("decode-mbr", "beam"))
    add("--beam", type=float, default=float("inf"), help="prune each system first (default: no)")


def run(arguments: argparse.Namespace) -> int:
    settings = score_options.score_settings(arguments)
    result = combine_decodes(
        arguments.data,
        arguments.decodes,
        arguments.output,
        graphs=arguments.graph or (),
        weights=arguments.weights,
        settings=settings,
    )
    text = summary(result.outcomes, settings)
    for decode, keys in zip(arguments.decodes, result.absent, strict=True):
        if keys:
            text += f"  {decode} has no usable lattice for {len(keys)} ({some_keys(keys)}).\n"
    print_text(text)
    return 0
