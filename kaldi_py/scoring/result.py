"""A decode's scores, as its lattices and its reference give them today."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError
from kaldi_py.native.parallel import ordered_map
from kaldi_py.recipe.result_files import hypothesis_name, reference_name
from kaldi_py.scoring.lattice_source import lattice_source
from kaldi_py.scoring.measure import best_cell
from kaldi_py.table.inputs import open_file
from kaldi_py.table.text import read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from kaldi_py.metrics.counts import ErrorCounts
    from kaldi_py.recipe.cells import Cell
    from kaldi_py.recipe.decode_dir import DecodeDir
    from kaldi_py.recipe.record import Step


class StaleResults(KaldiPyError):
    """Stored results no longer hold, and cannot be made afresh in the way that they were made."""


class ScoredDecode:
    """The `grid` of a `measure` ("wer" or "cer") and its chosen `cell`, here made in memory.

    `mbr_beam` is None for best paths. `chosen_on` is the dev set that gave the cell, and None if
    it was tuned on this decode. `changed` lists the inputs that made stored results stale.
    Texts are Kaldi text of words, after the recipe's filters, whatever the measure.
    """

    is_stored = False

    def __init__(
        self,
        decode: DecodeDir,
        measure: str,
        grid: dict[Cell, ErrorCounts],
        mbr_beam: float | None = None,
        chosen_on: str | None = None,
    ) -> None:
        self.decode, self.measure, self.grid = decode, measure, grid
        self.cell = best_cell(grid)
        self.mbr_beam, self.chosen_on = mbr_beam, chosen_on
        self.changed: list[str] = []

    @property
    def counts(self) -> ErrorCounts:
        return self.grid[self.cell]

    @property
    def reference_path(self) -> str:
        return self.decode.data().text_path

    def reference(self) -> bytes:
        return self.decode.data().filtered_text(self.decode.filters())

    def hypotheses(self, cells: Sequence[Cell]) -> Iterable[bytes]:
        """The text of each cell, which need not be of the grid."""
        filters = self.decode.filters()
        threads = 0 if filters.hypothesis_program else 1
        return ordered_map(filters.hypotheses, self.decoded(cells), threads)

    def best_hypotheses(self) -> bytes:
        (text,) = self.hypotheses([self.cell])
        return text

    def decoded(self, cells: Sequence[Cell]) -> Iterable[bytes]:
        """The lattices' own words at each cell, before any filter."""
        source = lattice_source(self.decode.lattice_files(), self.decode.lang(), self.mbr_beam)
        return source(list(cells), lambda count: None)


class RecordedScores(ScoredDecode):
    """Results that we stored, and whose record shows that they hold."""

    is_stored = True
    step: Step

    @property
    def reference_path(self) -> str:
        return f"{self.decode.path}/{reference_name()}"

    def reference(self) -> bytes:
        return read_text(open_file(self.reference_path))

    def hypotheses(self, cells: Sequence[Cell]) -> Iterable[bytes]:
        names = list(map(hypothesis_name, cells))
        if not all(map(self.step.made, names)):
            return super().hypotheses(cells)
        return (read_text(open_file(f"{self.decode.path}/{name}")) for name in names)
