"""Readers of results that do not check them."""

from __future__ import annotations

import os

from kaldi_py.errors import KaldiPyError
from kaldi_py.recipe.cells import Cell
from kaldi_py.table.text import read_rows


def chosen_cell(decode: str, prefer: str = "wer") -> Cell | None:
    """The cell of `scoring_kaldi/best_wer` or `best_cer`, or else of the best `wer_*` file."""
    measures = sorted(("wer", "cer"), key=lambda measure: measure != prefer)
    for measure in measures:
        path = f"{decode}/scoring_kaldi/best_{measure}"
        if os.path.exists(path):
            fields = [field for _, row in read_rows(path) for field in row]
            cell = Cell.from_file_name(os.path.basename(fields[-1])) if fields else None
            if cell is None:
                raise KaldiPyError(f"{path}: it does not end in the name of a {measure}_* file")
            return cell
    for measure in measures:
        if rates := stored_rates(decode, measure):
            return min(rates, key=rates.__getitem__)
    return None


def stored_rates(decode: str, measure: str = "wer") -> dict[Cell, float]:
    """The rate in each `wer_*` or `cer_*` file, in grid order."""
    rates = {}
    for name in os.listdir(decode):
        if name.startswith(measure) and (cell := Cell.from_file_name(name)):
            for _, fields in read_rows(f"{decode}/{name}"):
                if fields[0] == "%WER" and fields[1:] and fields[1].replace(".", "", 1).isdecimal():
                    rates[cell] = float(fields[1])
    return dict(sorted(rates.items(), key=lambda item: (item[0].penalty, item[0].lm_weight)))


def graph_beside(decode: str) -> str | None:
    """The decode itself if it has a words.txt; else `exp/tri1/graph*`, if there is just one."""
    import glob

    if os.path.isfile(f"{decode}/words.txt"):
        return decode
    system = glob.escape(os.path.normpath(f"{decode}/.."))
    tables = glob.glob(f"{system}/graph*/words.txt")
    return os.path.dirname(tables[0]) if len(tables) == 1 else None
