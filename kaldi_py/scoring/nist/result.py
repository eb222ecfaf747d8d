"""A decode's NIST scores, as its lattices and its STM give them today."""

from __future__ import annotations

import os

from kaldi_py.metrics.nist.reference import hub_notation
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.scoring.nist.data import other_encoding, read_reference, stm_path
from kaldi_py.scoring.nist.provenance import changed_inputs
from kaldi_py.scoring.nist.settings import NistSettings, nist_cell, usual_cell
from kaldi_py.scoring.nist.sweep import NistSweep, best_nist_cell, cell_folder
from kaldi_py.scoring.provenance import grid_from_record
from kaldi_py.scoring.result import ScoredDecode, StaleResults
from kaldi_py.scoring.settings import ScoreSettings
from kaldi_py.table.inputs import open_file
from kaldi_py.table.text import read_text
from kaldi_py.text.formats.reading import as_utf8

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from kaldi_py.metrics.counts import ErrorCounts
    from kaldi_py.recipe.cells import Cell
    from kaldi_py.recipe.record import Step
    from kaldi_py.text.inputs.sides import Side
    from kaldi_py.text.settings import TextSettings


class NistScores(ScoredDecode):
    """The counts are sclite's, of the `ctms` against the STM.

    Cells are in the usual units, so that any command can decode at them, and `folder_cell` gives
    the cell that a folder is named after. `reference` and `hypotheses` remain the plain texts.
    """

    def __init__(
        self,
        decode: DecodeDir,
        settings: ScoreSettings,
        nist: NistSettings,
        grid: dict[Cell, ErrorCounts],
    ) -> None:
        beam = settings.mbr_beam
        usual = {usual_cell(cell, beam): counts for cell, counts in grid.items()}
        super().__init__(decode, settings.measures[0], usual, beam, settings.params_from)
        self.cell = usual_cell(best_nist_cell(grid), beam)
        self.settings, self.nist = settings, nist
        self._folder_cells = dict(zip(usual, grid, strict=False))
        # The record that vouches for the stored CTMs, if there is one.
        self.step: Step | None = None

    @classmethod
    def in_memory(
        cls, decode: DecodeDir, settings: ScoreSettings, nist: NistSettings
    ) -> NistScores:
        (measure,) = NistSweep(decode, settings, nist).run()
        return cls(decode, settings, nist, measure.grid)

    def with_beam(self, mbr_beam: float | None) -> NistScores:
        """Score again by best paths or by MBR, unless that is how it was scored."""
        if mbr_beam == self.mbr_beam:
            return self
        held_out = {self.measure: nist_cell(self.cell, mbr_beam)} if self.chosen_on else {}
        settings = self.settings.replace(mbr_beam=mbr_beam, frozen_cells=held_out)
        return self.in_memory(self.decode, settings, self.nist)

    def applied_to(self, other: DecodeDir, ignore: list[str] | None = None) -> NistScores:
        """Score another decode at the chosen cell. It drops the same words unless told others."""
        held_out = {self.measure: self.folder_cell(self.cell)}
        settings = self.settings.replace(
            frozen_cells=held_out, params_from=self.decode.path, search=False
        )
        nist = NistSettings(self.nist.ignore if ignore is None else ignore)
        return self.in_memory(other, settings, nist)

    def utterance_errors(self, cell: Cell) -> dict[str, tuple[int, int]]:
        """Count each segment's errors and reference words, under the name that sclite gives it."""
        reference = read_reference(self.decode.data(), self.settings.encoding)
        (ctm,) = self.ctms([cell])
        pairs = reference.pair(
            as_utf8(ctm, self.decode.path, other_encoding(self.settings.encoding)), self.decode.path
        )
        places = range(len(pairs.segments))
        scores = reference.scores(pairs, hub_notation(self.measure == "cer"), "", places)
        segments = (each for members in scores.speakers.values() for each in members)
        return {os.fsdecode(s.key[1:-1]): (s.tally.errors, s.tally.words) for s in segments}

    def folder_cell(self, cell: Cell) -> Cell:
        return self._folder_cells.get(cell) or nist_cell(cell, self.mbr_beam)

    @property
    def stm_path(self) -> str:
        return stm_path(self.decode.data())

    def ctms(self, cells: Sequence[Cell]) -> Iterable[bytes]:
        """Return the CTM of each cell, which need not be of the grid."""
        cells = list(map(self.folder_cell, cells))
        if step := self.step:
            names = [f"{cell_folder(cell)}/{step.outcome[self.measure]['ctm']}" for cell in cells]
            if all(map(step.made, names)):
                return (read_text(open_file(f"{self.decode.path}/{name}")) for name in names)
        return NistSweep(self.decode, self.settings, self.nist).source.ctms(cells)

    def hypothesis_sides(self, cells: Sequence[Cell], encoding: str | None) -> Iterator[Side]:
        """Yield the `ctms` as `read_inputs` takes them."""
        from kaldi_py.text.inputs.sides import Side

        name = self.decode.path
        for ctm in self.ctms(cells):
            yield Side(name, "ctm", as_utf8(ctm, name, encoding), "hypothesis")

    def with_glm(self, settings: TextSettings) -> TextSettings:
        """Add the GLM that the decode was scored with, unless the caller has named one."""
        return settings._replace(glm=settings.glm or self.decode.data().file("glm"))


def recorded_result(decode: DecodeDir, step: Step, measure: str) -> NistScores | None:
    """Return the stored scores if they hold, and else those that the same settings give now."""
    measure = measure if measure in step.outcome else list(step.outcome)[0]
    stored, nist = step.outcome[measure], NistSettings(**step.settings["nist"])
    settings = ScoreSettings.from_record(step.settings).replace(measures=(measure,))
    if step.finished and not step.made(stored["report"]):
        return None  # Another program has scored since, or the results were removed.
    if (stm := step.place("text")) and not decode.given_data:
        # A later plain scoring may have had other data, and the frame shift may come from this.
        decode = DecodeDir(
            decode.path,
            graph=decode.find_lang(),
            data=os.path.dirname(stm) or ".",
            model=decode.find_model(),
            recipe=decode.filters().root,
        )
    changed = changed_inputs(step, decode) if step.finished else ["results"]
    if not changed:
        result = NistScores(decode, settings, nist, grid_from_record(stored["grid"]))
        result.step, result.is_stored = step, True
        return result
    lost_filter = step.inputs.get("filters") and not step.place("local")
    data = decode.find_data()
    if lost_filter or not (
        decode.has_lattices and data and data.file("stm") and decode.find_lang()
    ):
        raise StaleResults(
            f"{decode.path}: its {' and '.join(changed)} have changed since it was scored; "
            "score it again"
        )
    result = NistScores.in_memory(decode, settings, nist)
    result.changed = changed
    return result
