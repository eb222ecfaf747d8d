"""Score a decode directory over a grid of LM weights and penalties.

It takes the options of Kaldi's score_kaldi_wer.sh and score_kaldi_cer.sh and leaves the same
files. It applies the local/wer_*_filter programs of the recipe that holds the decode.
With --nist it does the work of the recipes' score_sclite.sh instead, and needs no SCTK.
"""

from __future__ import annotations

import os

from kaldi_py.cli.arguments import scoring as score_options
from kaldi_py.errors import KaldiPyError
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.scoring.entry import score_and_summarise
from kaldi_py.table.outputs import print_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse

GROUP = "Scoring and diagnosis"
EXAMPLE = "kaldi-py score data/dev exp/tri1/graph exp/tri1/decode_dev"

expand_arguments = score_options.expand_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", help="data directory, with text and utt2spk, or with an stm")
    parser.add_argument("graph", nargs="?", help="graph or lang directory (default: the decode's)")
    parser.add_argument("decode", help="decode directory, with lat.N.gz")
    parser.add_argument("--graph", dest="named_graph", metavar="GRAPH", help="the same, by name")
    score_options.add_score_options(parser)
    parser.add_argument("--recipe", metavar="DIR", help="take the filters from this recipe")
    parser.add_argument("--stage", type=int, default=0, help="above 0, reuse the hypotheses")
    parser.add_argument("--iter", help="with --nist, the model to align with (default: final)")
    parser.add_argument("--config", help="file of name=value lines")
    group = parser.add_argument_group("NIST scoring")
    group.add_argument("--nist", action="store_true", help="score CTMs against the data's stm")
    group.add_argument(
        "--ignore",
        action="append",
        metavar="WORDS",
        help="drop these too from the CTMs, as in 'uh,um,[noise],*-'",
    )
    group.add_argument(
        "--subset",
        "--subsets",
        dest="subsets",
        default=[],
        action="append",
        metavar="NAME=PATTERN",
        help="also score the recordings whose names start so, as in swbd=sw_",
    )
    group.add_argument("--model", metavar="FILE", help="default: final.mdl above the decode")
    group.add_argument("--frame-shift", type=float, metavar="SECONDS", help="default: the model's")


def _subsets(entries: list[str]) -> dict[str, str]:
    subsets = dict(entry.partition("=")[::2] for entry in entries)
    if not all(subsets.values()) or len(subsets) < len(entries):
        raise KaldiPyError("give each --subset as NAME=PATTERN, with a name of its own")
    return subsets


def run(arguments: argparse.Namespace) -> int:
    settings, model = score_options.score_settings(arguments), arguments.model
    if arguments.graph and arguments.named_graph:
        raise KaldiPyError("give the graph as an argument or as --graph, not both")
    if model and not arguments.nist:
        raise KaldiPyError("--model goes with --nist")
    if arguments.iter not in (None, "final") and not model:
        model = os.path.join(arguments.decode, "..", f"{arguments.iter}.mdl")
    graph = arguments.graph or arguments.named_graph
    decode = DecodeDir(
        arguments.decode, graph=graph, data=arguments.data, model=model, recipe=arguments.recipe
    )
    nist = (arguments.nist, arguments.ignore, _subsets(arguments.subsets), arguments.frame_shift)
    print_text(score_and_summarise(decode, settings, *nist)[1])
    return 0
