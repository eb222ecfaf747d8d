"""List each utterance's best word sequences with their posteriors.

A sequence is ranked by its cheapest path, whose graph cost and unscaled acoustic cost are shown.
Its posterior sums all the paths with those words, as a share of the whole lattice.
"""

from __future__ import annotations

import argparse

from kaldi_py.cli.arguments.lattices import (
    add_lattices_argument,
    add_weight_options,
    chosen_weights,
)
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lang.symbols import SymbolTable, read_symbols
from kaldi_py.lattice.io.codec import read_lattice_without_ids
from kaldi_py.lattice.search.nbest_posteriors import Hypothesis, hypotheses
from kaldi_py.lattice.weights import inverse_scale
from kaldi_py.recipe.lattice_files import named_lattices
from kaldi_py.table.outputs import Output

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py nbest exp/tri1/decode_dev --words exp/tri1/graph/words.txt --n 5"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_lattices_argument(parser)
    add("--words", help="words.txt; without it, word ids are shown")
    add("-n", "--n", type=int, default=10, help="most sequences for an utterance (default 10)")
    add_weight_options(parser)
    add("--utterance", action="append", metavar="KEY", help="list only this one; may be repeated")


def _listing(key: str, found: list[Hypothesis], words: SymbolTable | None) -> str:
    spell = str if words is None else words.symbol
    lines = [
        f"{rank:4}  {entry.posterior:6.4f} {entry.graph:9.2f} {entry.acoustic:11.2f}  "
        + " ".join(map(spell, entry.words))
        for rank, entry in enumerate(found, 1)
    ]
    return "\n".join(["", key, *(lines or ["   (no complete path)"]), ""])


def run(arguments: argparse.Namespace) -> int:
    if not 1 <= arguments.n < 2**31:
        raise KaldiPyError(f"--n must be a positive 32-bit integer, not {arguments.n}")
    lm_weight, penalty = chosen_weights(arguments.lattices[0], arguments)
    words = read_symbols(arguments.words) if arguments.words else None
    wanted, listed = set(arguments.utterance or ()), set()
    with Output("-") as output:
        output.write("# rank, posterior, graph cost, acoustic cost, words; ")
        output.write(f"LM weight {lm_weight:g}, penalty {penalty:g}\n")
        for path, key, lattice in named_lattices(arguments.lattices, read_lattice_without_ids):
            if wanted and key not in wanted:
                continue
            try:
                found = hypotheses(lattice, arguments.n, inverse_scale(lm_weight), 1, penalty)
                output.write(_listing(key, found, words))
            except KaldiPyError as error:
                raise error.within(path, key) from None
            listed.add(key)
    if missing := sorted(wanted - listed):
        raise KaldiPyError(f"there is no lattice for {printable(missing[0])}")
    if not listed:
        raise KaldiPyError(f"{' '.join(arguments.lattices)}: there are no lattices")
    return 0
