"""Scoring a test set at the cell that was chosen on a development set."""

from __future__ import annotations

import os

from kaldi_py.errors import KaldiPyError
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.decode_dir import chosen_cell
from kaldi_py.scoring.measure import RESULTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.recipe.staging import Staging

SUPERSEDED = f"{RESULTS}/superseded"


def origin_name(measure: str) -> str:
    return f"{RESULTS}/{measure}_params_from"


def adopt_cells(dev_decode: str, measures: list[str], files: Staging) -> dict[str, list[Cell]]:
    """Each measure's one cell. Records its origin, and moves the earlier grid's results aside."""
    if not os.path.isdir(dev_decode):
        raise KaldiPyError(f"{dev_decode}: no such directory")
    if os.path.samefile(dev_decode, files.directory):
        raise KaldiPyError("--params-from must name another decode than the one being scored")
    wanted = {}
    for measure in measures:
        cell = chosen_cell(dev_decode, prefer=measure)
        if cell is None:
            raise KaldiPyError(f"{dev_decode} has not been scored, so it has no best cell")
        wanted[measure] = [cell]
        origin = os.path.abspath(dev_decode)
        files.write(origin_name(measure), f"lmwt {cell.lm_weight}\nwip {cell.wip}\nfrom {origin}\n")
        for name in _earlier_results(files.directory, measure):
            files.retire(name, f"{SUPERSEDED}/{name.removeprefix(RESULTS + '/')}")
    return wanted


def _earlier_results(decode: str, measure: str) -> list[str]:
    """RESULTS scripts take the best of all `wer_*` files, so a stale one could win."""
    names = [n for n in os.listdir(decode) if n.startswith(measure) and Cell.from_file_name(n)]
    details = f"{RESULTS}/{measure}_details"
    if os.path.isdir(f"{decode}/{details}"):
        names += [f"{details}/{name}" for name in os.listdir(f"{decode}/{details}")]
    return [*names, f"{RESULTS}/best_{measure}"]


def forget_origin(measures: list[str], files: Staging) -> None:
    for measure in measures:
        files.retire(origin_name(measure))
