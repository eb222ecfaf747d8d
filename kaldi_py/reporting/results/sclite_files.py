"""The reports that sclite has left in a decode's `score_LMWT_WIP` folders."""

from __future__ import annotations

import os
import re
from collections import Counter
from typing import TYPE_CHECKING

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.counts import ErrorCounts
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.record import fingerprint
from kaldi_py.recipe.tuning import USUAL_BEAM
from kaldi_py.scoring.lattice_source import lattice_source
from kaldi_py.scoring.result import StaleResults
from kaldi_py.scoring.same_words import words_by_key

if TYPE_CHECKING:
    from kaldi_py.recipe.decode_dir import DecodeDir

_FOLDER = re.compile(r"a?score(_[0-9].*)")
# Sentences, words, and then the correct, substituted, deleted, inserted, errors, wrong sentences.
_SUM = re.compile(rb"\|\s*Sum(/Avg)?\s*\|\s*(\d+)\s+(\d+)\s*\|((?:\s*[0-9.]+){6})")
_SCORES = re.compile(
    rb"^id: \((.*)\)\s*\n(?:\w[^\n]*\n)*?Scores: \(#C #S #D #I\) (\d+) (\d+) (\d+) (\d+)",
    re.MULTILINE,
)
# The share of a CTM's words that the lattices need not give, as filters respell a few.
_RESPELLED = 0.002


def cell_of_folder(name: str) -> Cell | None:
    return Cell.from_file_name(f"wer{match[1]}") if (match := _FOLDER.fullmatch(name)) else None


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _totals(stem: str) -> ErrorCounts | None:
    """Read the counts of a `.raw` report, or else the nearest to the percentages of a `.sys`."""
    reports = (_read(path) for path in (f"{stem}.raw", f"{stem}.sys") if os.path.isfile(path))
    if not (match := next(filter(None, map(_SUM.search, reports)), None)):
        return None
    sentences, words = int(match[2]), int(match[3])
    try:
        _, _, deleted, inserted, errors, wrong = map(float, match[4].split())
    except ValueError:
        return None
    if match[1]:
        deleted, inserted, errors = (share * words / 100 for share in (deleted, inserted, errors))
        wrong = wrong * sentences / 100
    gaps = round(deleted), round(inserted)
    return ErrorCounts(words, round(errors) - sum(gaps), *gaps, sentences, round(wrong))


class ScliteScores:
    """The `grid` of the whole set, where a recipe also scores parts of it."""

    def __init__(self, decode: DecodeDir) -> None:
        self.decode = decode
        folders = {cell_of_folder(name): name for name in sorted(os.listdir(decode.path))}
        cells = sorted(filter(None, folders), key=lambda cell: (cell.penalty, cell.lm_weight))
        self._folders = {cell: f"{decode.path}/{folders[cell]}" for cell in cells}
        names = (
            name.removesuffix(".sys")
            for folder in filter(os.path.isdir, self._folders.values())
            for name in sorted(os.listdir(folder))
            if name.endswith(".sys") and name != "held_out.sys"
        )
        self._name = min(names, key=len, default="")
        totals = {cell: _totals(self._stem(cell)) for cell in cells}
        self.grid = {cell: counts for cell, counts in totals.items() if counts and counts.words}

    def _stem(self, cell: Cell) -> str:
        return f"{self._folders[cell]}/{self._name}"

    def utterance_errors(self, cell: Cell) -> dict[str, tuple[int, int]]:
        """Read each segment's errors and reference words."""
        for path in filter(os.path.isfile, (f"{self._stem(cell)}.{end}" for end in ("prf", "pra"))):
            rows = {key: map(int, counts) for key, *counts in _SCORES.findall(_read(path))}
            return {os.fsdecode(key): (s + d + i, c + s + d) for key, (c, s, d, i) in rows.items()}
        raise KaldiPyError(f"sclite's alignments, {self._stem(cell)}.pra, are gone")

    def check(self, cell: Cell) -> None:
        """Raise `StaleResults` if an input is newer than a cell's report, and also differs."""
        decode, written = self.decode, os.path.getmtime(self._folders[cell])
        if os.path.exists(report := f"{self._stem(cell)}.sys"):
            written = os.path.getmtime(report)
        data, changed = decode.find_data(), None
        if (stm := data and data.file("stm")) and os.path.getmtime(stm) > written:
            scored = fingerprint(f"{self._folders[cell]}/stm")
            changed = None if scored in (None, fingerprint(stm)) else "references"
        if decode.has_lattices and max(map(os.path.getmtime, decode.lattice_files())) > written:
            changed = changed if self._lattices_agree(cell) else "lattices"
        if changed:
            raise StaleResults(
                f"{decode.path}: its {changed} have changed since sclite scored it; score it again"
            )

    def _lattices_agree(self, cell: Cell) -> bool:
        """Recipes drop words from the CTM, of best paths or of MBR, but they add hardly any."""
        ctm = self._stem(cell).removesuffix(".filt")
        if not (os.path.isfile(ctm) and self.decode.find_lang()):
            return False
        rows = map(bytes.split, _read(ctm).lower().split(b"\n"))
        scored = Counter(row[4] for row in rows if len(row) > 4 and row[0] != b";;")
        for beam in (None, USUAL_BEAM):
            source = lattice_source(self.decode.lattice_files(), self.decode.lang(), beam)
            (text,) = source([cell], lambda count: None)
            found = Counter(word for words in words_by_key(text.lower()).values() for word in words)
            if (scored - found).total() <= _RESPELLED * scored.total():
                return True
        return False
