"""Lattices as commands take them: decode directories, archive files or Kaldi specifiers."""

from __future__ import annotations

import argparse
import os

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import THIN_ARCS
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lattice.io.codec import read_lattice
from kaldi_py.lattice.weights import add_penalty, inverse_scale, scale
from kaldi_py.recipe.lattice_files import named_lattices, once_each
from kaldi_py.recipe.transitional import chosen_cell, graph_beside
from kaldi_py.table.specifier import is_specifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import TypeVar

    from kaldi_py.lattice.lattice import Lattice

    Result = TypeVar("Result")

LATTICES_HELP = "decode directory, archive or Kaldi specifier"
_USUAL_LM_WEIGHT = 10


def add_lattices_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lattices", nargs="+", help=LATTICES_HELP)


def add_weight_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--lmwt", type=float, help="LM weight (default: the one that scoring chose, or else 10)")
    add("--wip", type=float, help="word insertion penalty (default: likewise, or else 0)")


def chosen_weights(lattices: str, arguments: argparse.Namespace) -> tuple[float, float]:
    """The LM weight and the penalty."""
    cell = chosen_cell(lattices) if os.path.isdir(lattices) else None
    lm_weight, penalty = (cell.lm_weight, cell.penalty) if cell else (_USUAL_LM_WEIGHT, 0.0)
    lm_weight = lm_weight if arguments.lmwt is None else arguments.lmwt
    penalty = penalty if arguments.wip is None else arguments.wip
    if not (1e-6 <= lm_weight < float("inf") and abs(penalty) < 1e30):
        raise KaldiPyError("--lmwt must be a positive number, and --wip a finite one")
    return lm_weight, penalty


def add_words_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--words", help="words.txt (default: that of the graph beside the decode)")


def chosen_words(lattices: str, arguments: argparse.Namespace) -> str | None:
    """The path of words.txt, if it is given or can be found."""
    if arguments.words:
        return arguments.words
    graph = graph_beside(lattices) if os.path.isdir(lattices) else None
    return graph and f"{graph}/words.txt"


def weigh(lattice: Lattice, lm_weight: float, penalty: float) -> Lattice:
    """In place, as scoring does."""
    scale(lattice, 1, inverse_scale(lm_weight))
    add_penalty(lattice, penalty)
    return lattice


def map_named(
    lattices: str, work: Callable[[str, Lattice], Result | None]
) -> Iterator[tuple[str, Result]]:
    """Each key with its result, in order. None stands for a lattice with no complete path."""
    from kaldi_py.native.parallel import ordered_map

    def located_work(entry: tuple[str, str, Lattice]) -> tuple[str, Result | None]:
        path, key, lattice = entry
        try:
            return key, work(key, lattice)
        except KaldiPyError as error:
            raise error.within(path, key) from None

    any_done = False
    entries = once_each(named_lattices([lattices], read_lattice))
    for key, result in ordered_map(
        located_work, entries, is_quick=lambda e: e[2].num_arcs < THIN_ARCS
    ):
        if result is None:
            log.write(f"warning: {printable(key)} is left out: it has no complete path\n")
        else:
            any_done = True
            yield key, result
    if not any_done:
        raise KaldiPyError(f"{lattices} has no lattice with a complete path")


def output_specifier(name: str) -> str:
    """`COMMAND lat.*.gz` with the output forgotten must not destroy the last input."""
    if is_specifier(name):
        return name
    if os.path.isfile(name):
        raise KaldiPyError(f"the output {name} exists; to replace it, write ark:{name}")
    return f"ark:{name}"
