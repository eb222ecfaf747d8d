"""The options of a scoring run, with the defaults of Kaldi's scripts."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError
from kaldi_py.recipe.cells import Cell, grid

MEASURES = {"word": ("wer",), "char": ("cer",), "both": ("wer", "cer")}


class ScoreSettings:
    def __init__(
        self,
        *,
        min_lmwt: int = 7,
        max_lmwt: int = 17,
        word_ins_penalty: str = "0.0,0.5,1.0",
        unit: str = "word",
        stage: int = 0,
        stats: bool = True,
        decode_mbr: bool = False,
        beam: float = 6.0,
        encoding: str = "utf-8",
        search: bool = False,
        params_from: str | None = None,
        cmd: str = "run.pl",
        progress: bool = False,
    ) -> None:
        if unit not in MEASURES:
            raise KaldiPyError(f"the unit must be word, char or both, not '{unit}'")
        if search and params_from:
            raise KaldiPyError("give --search or --params-from, not both")
        if search and stage > 0:
            raise KaldiPyError("--search reads the lattices, so it needs --stage 0")
        try:
            ascii_based = " a".encode(encoding) == b" a"
        except LookupError:
            ascii_based = False
        if not ascii_based:
            raise KaldiPyError(f"'{encoding}' is not an encoding that Kaldi's text files can have")
        penalties = word_ins_penalty.replace(",", " ").split()
        self.cells: list[Cell] = grid(range(min_lmwt, max_lmwt + 1), penalties)
        self.measures = MEASURES[unit]
        self.stage = stage
        self.stats = stats
        self.decode_mbr = decode_mbr
        self.beam = beam
        self.encoding = encoding
        self.search = search
        self.params_from = params_from
        self.cmd = cmd
        self.progress = progress
