"""Error rates of decodes that are not ours to write in, and of a decode's oracle paths."""

from __future__ import annotations

import copy
import tempfile
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from kaldi_py.lang.symbols import read_symbols
from kaldi_py.lattice.io.codec import read_lattice_without_ids
from kaldi_py.lattice.search.oracle import find_oracle
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.lattice_files import decode_lattices, lattice_files
from kaldi_py.recipe.result_files import reference_name
from kaldi_py.scoring.grid import decode_files
from kaldi_py.scoring.lattice_source import new_decoder
from kaldi_py.scoring.measure import Outcome
from kaldi_py.scoring.settings import ScoreSettings
from kaldi_py.scoring.transitional import score_hypotheses
from kaldi_py.table.text import read_rows

if TYPE_CHECKING:
    from kaldi_py.scoring.lattice_source import HypothesisSource


class Scorer:
    """`words` is the path of words.txt, and `scratch` a directory for files that nobody keeps."""

    def __init__(self, data: str, words: str, scratch: str) -> None:
        self._data, self._symbols, self._scratch = data, read_symbols(words), scratch

    def _score_aside(self, settings: ScoreSettings, source: HypothesisSource) -> list[Outcome]:
        settings = copy.copy(settings)
        settings.stats = False
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            return score_hypotheses(self._data, folder, settings, source)

    def score(self, decode: str, settings: ScoreSettings, in_place: bool = False) -> list[Outcome]:
        paths = lattice_files(decode)

        def source(cells: list[Cell], progress: Callable[[int], object]) -> Iterable[bytes]:
            return decode_files(
                paths, lambda: new_decoder(cells, settings.mbr_beam), self._symbols, progress
            )

        if in_place:
            return score_hypotheses(self._data, decode, settings, source)
        return self._score_aside(settings, source)

    def oracle(self, scored_decode: str, settings: ScoreSettings) -> list[Outcome]:
        """The paths with the fewest word errors, filtered and measured as hypotheses are."""
        ids = self._symbols.ids()
        rows = read_rows(f"{scored_decode}/{reference_name('wer')}")
        references = {row[0]: [ids.get(word, -1) for word in row[1:]] for _, row in rows}
        lines = []
        paths = lattice_files(scored_decode)
        for _, key, lattice in decode_lattices(paths, read_lattice_without_ids):
            if key in references and (path := find_oracle(lattice, references[key])):
                lines.append(" ".join([key, *map(self._symbols.symbol, path.words)]) + "\n")
        text = "".join(lines).encode(errors="surrogateescape")
        settings = copy.copy(settings)
        settings.cells, settings.search, settings.params_from = settings.cells[:1], False, None
        return self._score_aside(settings, lambda cells, progress: [text])
