"""Score a decode directory over a grid of LM weights and penalties.

It takes the options of Kaldi's score_kaldi_wer.sh and score_kaldi_cer.sh and leaves the same
files. It applies the local/wer_*_filter programs of the recipe that holds the decode.
"""

from __future__ import annotations

import argparse

from kaldi_py.cli.arguments import scoring as score_options
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.scoring.score import score_decode
from kaldi_py.scoring.summary import summary
from kaldi_py.table.outputs import print_text

GROUP = "Scoring and diagnosis"
EXAMPLE = "kaldi-py score data/dev exp/tri1/graph exp/tri1/decode_dev"

expand_arguments = score_options.expand_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", help="data directory, with text and utt2spk")
    parser.add_argument("graph", help="graph or lang directory, with words.txt")
    parser.add_argument("decode", help="decode directory, with lat.N.gz")
    score_options.add_score_options(parser)
    parser.add_argument("--recipe", metavar="DIR", help="take the filters from this recipe")
    parser.add_argument("--stage", type=int, default=0, help="above 0, reuse the hypotheses")
    parser.add_argument("--iter", help="has no effect, as in Kaldi")
    parser.add_argument("--config", help="file of name=value lines")


def run(arguments: argparse.Namespace) -> int:
    settings = score_options.score_settings(arguments)
    decode = DecodeDir(
        arguments.decode, graph=arguments.graph, data=arguments.data, recipe=arguments.recipe
    )
    print_text(summary(score_decode(decode, settings), settings))
    return 0
