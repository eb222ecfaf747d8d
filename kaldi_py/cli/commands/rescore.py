"""Rescore a decode directory with a bigger or a neural language model.

The new LM is a G.fst, a G.carpa, an ARPA file, a lang directory, a Hugging Face causal model (by
name or folder), or Python (module:name or file.py:name): a function that takes a list of words
and returns its natural-log probability, or an object with start, extend and end.
"""

from __future__ import annotations

import argparse
from functools import partial

from kaldi_py.cli.arguments import scoring as score_options
from kaldi_py.rescoring.rescore import rescore
from kaldi_py.rescoring.settings import EFFORT, NBEST, NBEST_LMWT, NGRAM_WEIGHT, OTHER_WEIGHT
from kaldi_py.table.outputs import print_text

GROUP = "Working with decodes"
EXAMPLE = (
    "kaldi-py rescore exp/tri1/decode_dev data/lang/G.fst big.arpa.gz exp/tri1/decode_dev_big "
    "--data data/dev"
)

expand_arguments = score_options.expand_arguments


def numbers(text: str) -> list[float]:
    return [float(field) for field in text.replace(",", " ").split()]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("decode", help="decode directory, with lat.N.gz")
    add("old", metavar="old_lm", help="the LM that is in the lattices: G.fst, ARPA or G.carpa")
    add("new", metavar="new_lm", help="the LM to put in its place")
    add("output", help="the new decode directory")
    add("--graph", "--words", help="directory with words.txt (default: the decode's own)")
    add("--data", metavar="DIR", help="data directory, to score before and after")
    weights = f"{NGRAM_WEIGHT:g} for n-grams, else {OTHER_WEIGHT:g}"
    add("--weight", type=float, help=f"the new LM's share (default: {weights})")
    add("--tune", action="store_true", help="choose the weights on --data; see --params-from")
    add("--add", action="store_const", const=True, help="add to the old LM's costs, on all paths")

    add = parser.add_argument_group("n-gram models").add_argument
    add("--mix", action="append", default=[], metavar="FILE", help="interpolate with this one too")
    shares = "the new LM's and then each --mix's, such as 0.9,0.1 (default: equal, or by --tune)"
    add("--mix-weights", type=numbers, metavar="LIST", help=shares)

    add = parser.add_argument_group("neural and Python models").add_argument
    count, flag = (
        partial(add, type=int, metavar="N"),
        partial(add, action="store_const", const=True),
    )
    count("--effort", help=f"histories that the search keeps at each word (default: {EFFORT})")
    count("--nbest", help=f"rescore only the N best sentences (default for a function: {NBEST})")
    picked = f"LM weight at which paths are picked (default: the best, or {NBEST_LMWT:g} for lists)"
    add("--search-lmwt", "--nbest-lmwt", type=float, metavar="W", help=picked)
    flag("--context", help="let the model read the recording's previous utterance first")
    add("--segments", metavar="FILE", help="the recordings for --context (default: the data's)")
    flag("--keep-case", help="show a neural model the words as they are, and unpunctuated")
    add("--device", help="for a neural model, such as cpu or cuda:1 (default: a GPU if any)")
    score_options.add_score_options(parser, unit=None)
    parser.add_argument("--recipe", metavar="DIR", help="take the filters from this recipe")


def run(arguments: argparse.Namespace) -> int:
    print_text(f"{rescore(**vars(arguments), progress=True)}\n")
    return 0
