"""Rescore a decode directory with a bigger or a neural language model.

The new LM is a G.fst, a G.carpa, an ARPA file, a lang directory, a Hugging Face causal model (by
name or folder), or a Python function (module:name or file.py:name) that takes a list of words
and returns its natural-log probability.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from kaldi_py.cli.arguments import scoring as score_options
from kaldi_py.errors import printable
from kaldi_py.metrics.counts import kaldi_decimal, wer_line
from kaldi_py.rescoring.new_decode import RECORD, graph_of
from kaldi_py.rescoring.rescore import RescoreResult, rescore_decode
from kaldi_py.rescoring.rescore_files import Rescoring, commonest
from kaldi_py.scoring.summary import summary
from kaldi_py.table.outputs import print_text

GROUP = "Working with decodes"
EXAMPLE = (
    "kaldi-py rescore exp/tri1/decode_dev data/lang/G.fst big.arpa.gz exp/tri1/decode_dev_big "
    "--data data/dev"
)

_NAMED_UTTERANCES = 10
_NBEST_HELP = "hypotheses that a neural model or function rescores (default: %(default)s)"
_LMWT_HELP = "LM weight at which those are picked (default: %(default)s)"

expand_arguments = score_options.expand_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("decode", help="decode directory, with lat.N.gz")
    add("old_lm", help="the LM that is in the lattices: G.fst, its ARPA file, or G.carpa")
    add("new_lm", help="the LM to put in its place")
    add("output", help="the new decode directory")
    add("--graph", metavar="DIR", help="directory with words.txt (default: beside the decode)")
    add("--data", metavar="DIR", help="data directory, to score before and after")
    add("--weight", type=float, help="the new LM's share (default: 1 for n-grams, else 0.5)")
    add("--tune", action="store_true", help="choose the weight on --data; see --params-from")
    add("--nbest", type=int, default=Rescoring.nbest, metavar="N", help=_NBEST_HELP)
    add("--nbest-lmwt", type=float, default=Rescoring.nbest_lmwt, metavar="W", help=_LMWT_HELP)
    add("--device", help="for a neural model, such as cpu or cuda:1 (default: a GPU if any)")
    add("--keep-case", action="store_true", help="show a neural model upper-case words as they are")
    score_options.add_score_options(parser)


def _account(result: RescoreResult, output: str) -> Iterator[str]:
    tally = result.tally
    if result.trials:
        rates = (f"{weight:g}: {kaldi_decimal(rate)}" for weight, rate in result.trials.items())
        yield f"Error rate by weight: {', '.join(rates)}"
    count = len(tally.keys) - len(tally.unchanged)
    yield f"Rescored {count} lattices with {result.model} at weight {result.weight:g}."
    if tally.lacking:
        fate = (
            "They count as its unknown word" if result.has_unknown_word else "Their paths are cut"
        )
        yield (
            f"The new LM lacks {len(tally.lacking)} of the lattices' words, which make "
            f"{tally.lacking.total() / tally.uses:.2%} of all uses: {commonest(tally.lacking)}\n"
            f"  {fate}."
        )
    if tally.unchanged:
        yield f"{len(tally.unchanged)} keep their first-pass lattice (listed in {output}/{RECORD}):"
        for key, reason in list(tally.unchanged.items())[:_NAMED_UTTERANCES]:
            yield f"  {printable(key)}: {reason}"


def run(arguments: argparse.Namespace) -> int:
    settings = score_options.score_settings(arguments)
    job = Rescoring(
        f"{graph_of(arguments.decode, arguments.graph)}/words.txt",
        arguments.old_lm,
        arguments.new_lm,
        arguments.nbest,
        arguments.nbest_lmwt,
        arguments.device,
        arguments.keep_case,
    )
    result = rescore_decode(
        arguments.decode,
        arguments.output,
        job,
        data=arguments.data,
        weight=arguments.weight,
        tune=arguments.tune,
        settings=settings,
    )
    text = "".join(f"{line}\n" for line in _account(result, arguments.output))
    for before, after, oracle in zip(result.before, result.after, result.oracle, strict=True):
        text += f"before  {wer_line(before.counts)} at {before.best.file_name(before.name)}\n"
        text += f"after   {summary([after], settings)}"
        text += f"oracle  {wer_line(oracle.counts)} on the paths with the fewest word errors\n"
    print_text(text)
    return 0
