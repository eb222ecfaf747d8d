"""Hypotheses from the lattices of a decode directory."""

from __future__ import annotations

import os

from kaldi_py.errors import KaldiPyError
from kaldi_py.lang.symbols import read_symbols
from kaldi_py.scoring.decode_dir import lattice_files
from kaldi_py.scoring.decoders import BestPathDecoder, CellDecoder
from kaldi_py.scoring.grid import decode_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.scoring.cells import Cell
    from kaldi_py.scoring.score import HypothesisSource
    from kaldi_py.scoring.settings import ScoreSettings


def new_decoder(cells: list[Cell], settings: ScoreSettings) -> CellDecoder:
    if settings.decode_mbr:
        from kaldi_py.scoring.mbr_decoder import MbrCellDecoder

        return MbrCellDecoder(cells, settings.beam)
    return BestPathDecoder(cells)


def lattice_source(graph: str, decode: str, settings: ScoreSettings) -> HypothesisSource:
    """Checks at once that the inputs exist, so that a mistyped path fails before any work."""
    paths = lattice_files(decode)
    words_path = f"{graph}/words.txt"
    if not os.path.isfile(words_path):
        raise KaldiPyError(f"{words_path}: no such file")
    return lambda cells, progress: decode_files(
        paths, lambda: new_decoder(cells, settings), read_symbols(words_path), progress
    )
