"""The options of a scoring run, with the defaults of Kaldi's scripts."""

from __future__ import annotations

import os

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.recipe.cells import Cell, grid
from kaldi_py.recipe.tuning import chosen_beam

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from kaldi_py.recipe.decode_dir import DecodeDir

MEASURES = {"word": ("wer",), "char": ("cer",), "both": ("wer", "cer")}


class ScoreSettings:
    """`decode_mbr` and `beam`, if left as None, are those of `params_from`, or else false and 6."""

    def __init__(
        self,
        *,
        min_lmwt: int = 7,
        max_lmwt: int = 17,
        word_ins_penalty: str | float | Iterable[float] = "0.0,0.5,1.0",
        unit: str = "word",
        stage: int = 0,
        stats: bool = True,
        decode_mbr: bool | None = None,
        beam: float | None = None,
        encoding: str = "utf-8",
        search: bool = False,
        params_from: str | os.PathLike[str] | None = None,
        cmd: str = "run.pl",
        progress: bool = False,
    ) -> None:
        if unit not in MEASURES:
            raise KaldiPyError(f"the unit must be word, char or both, not '{unit}'")
        if search and params_from:
            raise KaldiPyError(f"give {option('search')} or {option('params_from')}, not both")
        if search and stage > 0:
            raise KaldiPyError("--search reads the lattices, so it needs --stage 0")
        try:
            ascii_based = " a".encode(encoding) == b" a"
        except LookupError:
            ascii_based = False
        if not ascii_based:
            raise KaldiPyError(f"'{encoding}' is not an encoding that Kaldi's text files can have")
        if not isinstance(word_ins_penalty, str | int | float):
            word_ins_penalty = ",".join(map(str, word_ins_penalty))
        penalties = str(word_ins_penalty).replace(",", " ").split()
        self.cells: list[Cell] = grid(range(min_lmwt, max_lmwt + 1), penalties)
        self.measures = MEASURES[unit]
        self.stage = stage
        self.stats = stats
        self.decode_mbr = decode_mbr
        self.beam = beam
        self.mbr_beam = chosen_beam(decode_mbr, beam, None)
        self.encoding = encoding
        self.search = search
        self.params_from = os.fspath(params_from) if params_from else None
        # Each measure's one cell, once `held_out.frozen` has read it from `params_from`.
        self.frozen_cells: dict[str, Cell] = {}
        self.cmd = cmd
        self.progress = progress

    def replace(self, **changes: Any) -> ScoreSettings:
        """A copy with other values for some attributes."""
        copy = object.__new__(ScoreSettings)
        vars(copy).update(vars(self), **changes)
        return copy

    def suited_to(self, decode: DecodeDir) -> ScoreSettings:
        """A combination is decoded by MBR, unpruned, unless the caller says otherwise."""
        if self.params_from or not decode.is_combination:
            return self
        return self.replace(mbr_beam=chosen_beam(self.decode_mbr, self.beam, float("inf")))

    def as_record(self) -> dict[str, Any]:
        """All that scoring again needs to give the same figures."""
        return {
            "cells": [list(cell) for cell in self.cells],
            "measures": list(self.measures),
            "mbr_beam": None if self.mbr_beam is None else str(self.mbr_beam),  # It may be inf.
            "encoding": self.encoding,
            "search": self.search,
            "params_from": self.params_from and os.path.abspath(self.params_from),
            "frozen_cells": {measure: list(cell) for measure, cell in self.frozen_cells.items()},
        }

    @classmethod
    def from_record(cls, stored: dict[str, Any]) -> ScoreSettings:
        return cls(encoding=stored["encoding"], stats=False).replace(
            cells=[Cell(*cell) for cell in stored["cells"]],
            measures=tuple(stored["measures"]),
            mbr_beam=stored["mbr_beam"] and float(stored["mbr_beam"]),
            decode_mbr=stored["mbr_beam"] is not None,
            beam=stored["mbr_beam"] and float(stored["mbr_beam"]),
            search=stored["search"],
            params_from=stored["params_from"],
            frozen_cells={name: Cell(*cell) for name, cell in stored["frozen_cells"].items()},
        )
