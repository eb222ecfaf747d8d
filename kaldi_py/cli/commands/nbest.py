"""List each utterance's best word sequences with their posteriors.

A sequence is ranked by its cheapest path, whose graph cost and unscaled acoustic cost are shown.
Its posterior sums all the paths with those words, as a share of the whole lattice.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from kaldi_py.api.nbest_lists import best_hypotheses
from kaldi_py.api.source import LatticeSource
from kaldi_py.cli.arguments import lattices as given
from kaldi_py.cli.arguments.decode import add_decode_options, add_output_option
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lang.symbols import SymbolTable
from kaldi_py.lattice.io.codec import read_lattice_without_ids
from kaldi_py.lattice.search.nbest_posteriors import Hypothesis
from kaldi_py.recipe.outputs import GuardedOutput, OutputKind

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py nbest exp/tri1/decode_dev -n 5"

_HEADING = "# rank, posterior, graph cost, acoustic cost, words; "
_LISTS = OutputKind("an n-best list", _HEADING.encode(), signed=True)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lattices", nargs="+", help=given.LATTICES_HELP)
    add("-n", "--n", type=int, default=10, help="most sequences for an utterance (default 10)")
    add("--utterance", action="append", metavar="KEY", help="list only this one; may be repeated")
    add_output_option(parser)
    add_decode_options(parser, without=given.NO_MBR)


def _listing(key: str, found: list[Hypothesis], words: SymbolTable | None) -> str:
    spell = str if words is None else words.symbol
    lines = [
        f"{rank:4}  {entry.posterior:6.4f} {entry.graph:9.2f} {entry.acoustic:11.2f}  "
        + " ".join(map(spell, entry.words))
        for rank, entry in enumerate(found, 1)
    ]
    return "\n".join(["", key, *(lines or ["   (no complete path)"]), ""])


def _listings(source: LatticeSource, n: int, wanted: set[str]) -> Iterator[tuple[str, str]]:
    weighting, words = source.decoding.weighting, given.symbols_or_hint(source)
    scales = weighting.acoustic_scale, weighting.penalty
    for path, key, lattice in source.entries(read_lattice_without_ids):
        if not wanted or key in wanted:
            try:
                yield key, _listing(key, best_hypotheses(lattice, n, *scales), words)
            except KaldiPyError as error:
                raise error.within(path, key) from None


def run(arguments: argparse.Namespace) -> int:
    if arguments.n < 1:
        raise KaldiPyError(f"--n must be a positive integer, not {arguments.n}")
    sources = [given.lattice_source(name, arguments) for name in arguments.lattices]
    wanted, listed, stated = set(arguments.utterance or ()), set(), None
    with GuardedOutput(arguments.output, _LISTS) as output:
        for source in sources:
            if (weighting := source.decoding.weighting) != stated:
                output.write("\n" * bool(stated) + _HEADING)
                output.write(f"LM weight {weighting.lm_weight:g}, penalty {weighting.penalty:g}\n")
                stated = weighting
            for key, listing in _listings(source, arguments.n, wanted):
                output.write(listing)
                listed.add(key)
        if missing := sorted(wanted - listed):
            raise KaldiPyError(f"there is no lattice for {printable(missing[0])}")
        if not listed:
            raise KaldiPyError(f"{' '.join(arguments.lattices)}: there are no lattices")
    return 0
