"""What a run of NIST scoring found, and what it tells the person who started it."""

from __future__ import annotations

from kaldi_py.errors import printable, some_keys
from kaldi_py.lattice.align.result import TOO_LARGE
from kaldi_py.metrics.counts import wer_line
from kaldi_py.metrics.nist.pairing import named
from kaldi_py.recipe.result_files import RESULTS
from kaldi_py.scoring.summary import edge_notes, origin_notes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.scoring.nist.sweep import NistMeasure, NistSweep
    from kaldi_py.scoring.settings import ScoreSettings


class NistOutcome:
    """One measure's `grid`, its `best` cell, and there its `counts` and those of the `subsets`.

    `missing` are the utterances with no lattice, and `unreferenced` the tracks that the STM lacks.
    """

    def __init__(
        self,
        measure: NistMeasure,
        sweep: NistSweep,
        decode: str,
        settings: ScoreSettings,
        set_aside: int,
    ) -> None:
        self.grid, self.best, self.subsets = measure.grid, measure.best, measure.subsets
        self.counts = self.grid[self.best]
        self.missing = sweep.source.missing
        self.unreferenced = [named([track]) for track in measure.pairs.unreferenced]
        lines = [
            f"{wer_line(counts)} {decode}/{measure.stem(self.best, subset)}.filt.sys"
            for subset, counts in ({"": self.counts} | self.subsets).items()
        ]
        notes = [
            *origin_notes(self.best, settings.mbr_beam, settings),
            *_input_notes(sweep),
            *measure.pairs.notes(sweep.reference.name, "the decode"),
            *edge_notes(self.best, self.grid, settings),
        ]
        if set_aside:
            notes.append(f"{set_aside} earlier reports were moved to {RESULTS}/superseded.")
        self.summary = "".join(f"{line}\n" for line in [*lines, *(f"  {note}" for note in notes)])


def _input_notes(sweep: NistSweep) -> list[str]:
    notes, source = [], sweep.source
    if not sweep.has_glm:
        notes.append(f"There is no glm beside {sweep.reference.name}, so no rules were applied.")
    if source.filter:
        notes.append(f"The CTMs went through {source.filter}.")
    if keys := source.missing:
        notes.append(
            f"Utterances with no lattice, whose words count as deletions: {len(keys)} "
            f"({some_keys(keys)})."
        )
    if keys := [key for key, flaw in source.flaws.items() if flaw == TOO_LARGE.message]:
        notes.append(
            "Lattices that in some cell were decoded only in part, as by tedlium's script, since "
            f"aligning them grew too large: {len(keys)} ({some_keys(keys)})."
        )
    if keys := [key for key, flaw in source.flaws.items() if flaw != TOO_LARGE.message]:
        notes.append(
            f"Lattices that did not align, so that words may be lost or misplaced: {len(keys)} "
            f"(first {printable(keys[0])}: {source.flaws[keys[0]]})."
        )
    return notes
