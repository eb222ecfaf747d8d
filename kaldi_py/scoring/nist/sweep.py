"""Scores the CTM of each cell of a grid, and writes sclite's reports."""

from __future__ import annotations

import os

from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.metrics.counts import ErrorCounts
from kaldi_py.metrics.nist.reference import hub_notation
from kaldi_py.metrics.nist.reports.boxes import Page, rounded
from kaldi_py.metrics.nist.reports.catalog import HUB_REPORTS, reports
from kaldi_py.metrics.nist.reports.summary import percent, speaker_table
from kaldi_py.metrics.sclite import Tally
from kaldi_py.progress import Progress
from kaldi_py.recipe.cells import search_rounds
from kaldi_py.scoring.nist.ctms import CtmSource
from kaldi_py.scoring.nist.data import other_encoding, read_reference, utterance_places
from kaldi_py.text.formats.reading import as_utf8

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from kaldi_py.cluster.jobs import Cluster
    from kaldi_py.metrics.nist.pairing import Pairs
    from kaldi_py.recipe.cells import Cell
    from kaldi_py.recipe.decode_dir import DecodeDir
    from kaldi_py.recipe.publishing import StepFiles
    from kaldi_py.scoring.nist.settings import NistSettings
    from kaldi_py.scoring.settings import ScoreSettings

# The subset that holds every segment.
WHOLE = ""


def cell_folder(cell: Cell) -> str:
    return f"score_{cell.lm_weight}_{cell.wip}"


def sclite_rate(counts: ErrorCounts) -> float:
    return rounded(percent(counts.errors, counts.words), 1)


def best_nist_cell(grid: Mapping[Cell, ErrorCounts]) -> Cell:
    """Choose as `grep Sum score_*/*.sys | utils/best_wer.sh` does: by one decimal, then by name."""
    return min(grid, key=lambda cell: (sclite_rate(grid[cell]), cell_folder(cell) + "/"))


def _counts(tallies: Mapping[bytes, Tally]) -> ErrorCounts:
    total = Tally(tallies.values())
    errors = total.substitutions, total.deletions, total.insertions
    return ErrorCounts(total.words, *errors, total.sentences, total.wrong_sentences)


class NistMeasure:
    """The grid of "wer" or "cer". `subsets` has the counts of each at the best cell so far."""

    def __init__(self, name: str, ctm_name: str) -> None:
        self.name, self.notation = name, hub_notation(characters=name == "cer")
        self._stem = ctm_name + ".char" * (name == "cer")
        self.grid: dict[Cell, ErrorCounts] = {}
        self.subsets: dict[str, ErrorCounts] = {}
        self.best: Cell
        self.pairs: Pairs

    def stem(self, cell: Cell, subset: str = WHOLE) -> str:
        """Name a report as the recipes do, but for its suffix."""
        return f"{cell_folder(cell)}/{self._stem}{subset and '.'}{subset}"


class NistSweep:
    """One run over the grid. Without `files`, nothing is written."""

    def __init__(
        self,
        decode: DecodeDir,
        settings: ScoreSettings,
        nist: NistSettings,
        files: StepFiles | None = None,
        cluster: Cluster | None = None,
    ) -> None:
        self._decode, self._settings, self._files = decode, settings, files
        data = decode.data()
        self._encoding = other_encoding(settings.encoding)
        self.reference, self.has_glm = (
            read_reference(data, settings.encoding),
            bool(data.file("glm")),
        )
        places = utterance_places(data, self.reference.timelines)
        self._total = len(places)
        self.source = CtmSource(decode, places, settings.mbr_beam, nist, cluster)
        self.ctm_name = os.path.basename(os.path.abspath(data.path)) + ".ctm"
        self.measures = [NistMeasure(name, self.ctm_name) for name in settings.measures]
        self._members = {
            name: self._members_of(name, pattern)
            for name, pattern in ({WHOLE: ""} | nist.subsets).items()
        }

    def _members_of(self, name: str, pattern: str) -> dict[bytes, list[int]]:
        """List the places of a subset's segments among all scored ones, by speaker."""
        segments = [segment for segment, _ in self.reference.pair(b"", "").segments]
        recordings = {segment.recording for segment in segments}
        if pattern:
            import re

            try:
                fits = re.compile(pattern, re.IGNORECASE).match
            except re.error, OverflowError, RecursionError:
                raise KaldiPyError(f"'{printable(pattern)}' is not a regular expression") from None
            recordings = {each for each in recordings if fits(os.fsdecode(each))}
        if not recordings:
            raise KaldiPyError(
                f"{option('subset')} {name}: no recording of {self.reference.name} starts with "
                f"'{printable(pattern)}'; the first is {printable(segments[0].recording)}"
            )
        members: dict[bytes, list[int]] = {}
        for place, segment in enumerate(segments):
            if segment.recording in recordings:
                members.setdefault(segment.speaker, []).append(place)
        return members

    def run(self) -> list[NistMeasure]:
        settings = self._settings
        if settings.frozen_cells:
            self._score({each: [settings.frozen_cells[each.name]] for each in self.measures})
        else:
            self._score(dict.fromkeys(self.measures, settings.cells))
        if settings.search:
            for cells in search_rounds(
                lambda: [m.best for m in self.measures], self.measures[0].grid
            ):
                self._score(dict.fromkeys(self.measures, cells))
        if self._files and settings.stats:
            for measure in self.measures:
                self._write_long_reports(self._files, measure)
        return self.measures

    def _score(self, wanted: dict[NistMeasure, list[Cell]]) -> None:
        """Add cells to each measure's grid, in one pass over the lattices."""
        cells = list(dict.fromkeys(cell for group in wanted.values() for cell in group))
        with Progress("Scoring", self._total, self._settings.progress) as progress:
            ctms = self.source.ctms(cells, progress)
        for cell, ctm in zip(cells, ctms, strict=True):
            name = f"{cell_folder(cell)}/{self.ctm_name}"
            if self._files:
                self._files.write(name, ctm)
            shown = f"the output of {self.source.filter}" if self.source.filter else "the decode"
            text = as_utf8(ctm, shown, self._encoding) if self._encoding else ctm
            pairs = self.reference.pair(text, shown)
            for measure, group in wanted.items():
                if cell in group:
                    self._add(measure, cell, pairs)

    def _add(self, measure: NistMeasure, cell: Cell, pairs: Pairs) -> None:
        tally_at = self.reference.tallies(pairs, measure.notation).__getitem__
        counts = {}
        for subset, members in self._members.items():
            tallies = {name: Tally(map(tally_at, places)) for name, places in members.items()}
            counts[subset] = _counts(tallies)
            if self._files:
                stem, page = measure.stem(cell, subset), Page()
                title = os.fsencode(f"{self._decode.path}/{stem}")
                kind = pairs.has_confidences, measure.notation.characters
                for suffix in ("sys", "raw"):
                    table = speaker_table(title, tallies, page, suffix == "raw", *kind)
                    self._files.write(f"{stem}.filt.{suffix}", table)
        if not counts[WHOLE].words:
            raise KaldiPyError(f"{self.reference.name}: its segments have no words")
        rival = {measure.best: measure.grid[measure.best]} if measure.grid else {}
        measure.grid[cell] = counts.pop(WHOLE)
        if best_nist_cell(rival | {cell: measure.grid[cell]}) == cell:
            measure.best, measure.pairs, measure.subsets = cell, pairs, counts

    def _write_long_reports(self, files: StepFiles, measure: NistMeasure) -> None:
        for subset, members in self._members.items():
            stem = measure.stem(measure.best, subset)
            places = sorted(place for group in members.values() for place in group)
            title = f"{self._decode.path}/{stem}"
            scores = self.reference.scores(measure.pairs, measure.notation, title, places)
            scores.hypothesis_name = (
                f"{self._decode.path}/{cell_folder(measure.best)}/{self.ctm_name}"
            )
            for suffix, report in reports(scores, HUB_REPORTS, Page()):
                files.write(f"{stem}.filt.{suffix.decode()}", report)
