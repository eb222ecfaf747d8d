"""One decode's figure for the table: as it is stored if that still holds, and else made afresh."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from kaldi_py.cluster.launcher import cluster_for
from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.error_rate import beam_as_json, totals_dict
from kaldi_py.recipe.cells import Cell, edges
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.record import fingerprint
from kaldi_py.reporting.results.sclite_files import ScliteScores
from kaldi_py.scoring.current import current_result, nist_result, outcomes_in_memory
from kaldi_py.scoring.lattice_source import lattice_source
from kaldi_py.scoring.measure import best_cell
from kaldi_py.scoring.nist.result import NistScores
from kaldi_py.scoring.result import ScoredDecode, StaleResults
from kaldi_py.scoring.settings import ScoreSettings

if TYPE_CHECKING:
    from kaldi_py.metrics.counts import ErrorCounts
    from kaldi_py.recipe.lang_dir import LangDir
    from kaldi_py.reporting.results.finding import Place


class Figure:
    """A system's error rate on a test set, from the directory `decode`.

    `source` is "stored", "sclite", "memory" or "written". `chosen_on` is the decode that gave the
    `cell`, if another did. `edges` says where a cell that was chosen here lies on the edge of the
    grid. `p_value` is that of the difference from the baseline, and `adjusted_p_value` allows for
    the number of comparisons.
    """

    def __init__(
        self, place: Place, scores: ScoredDecode | ScliteScores, cell: Cell, source: str
    ) -> None:
        self.system, self.test_set, self.decode = place.system, place.test_set, place.path
        self.scores, self.cell, self.source = scores, cell, source
        self.counts: ErrorCounts = scores.grid[cell]
        self.measure: str = getattr(scores, "measure", "wer")
        self.mbr_beam: float | None = getattr(scores, "mbr_beam", None)
        self.chosen_on: str | None = getattr(scores, "chosen_on", None)
        self.p_value: float | None = None
        self.adjusted_p_value: float | None = None

    def __repr__(self) -> str:
        return f"<{self.system} on {self.test_set}: {self.measure.upper()} {self.percent:.2f}>"

    @property
    def percent(self) -> float:
        return self.counts.percent

    @property
    def partial(self) -> bool:
        """Whether some utterances have no hypothesis, and were left out."""
        return bool(self.counts.missing)

    @property
    def tuned_here(self) -> bool:
        return is_tuned_on_own_set(self.scores.decode, self.chosen_on, len(self.scores.grid))

    @property
    def edges(self) -> list[str]:
        named = self.scores.folder_cell if isinstance(self.scores, NistScores) else Cell._make
        return [] if self.chosen_on else edges(named(self.cell), list(map(named, self.scores.grid)))

    @property
    def significant(self) -> bool:
        return self.adjusted_p_value is not None and self.adjusted_p_value < 0.05

    def as_dict(self) -> dict[str, Any]:
        names = "source chosen_on tuned_here edges partial p_value adjusted_p_value"
        return {
            **{name: getattr(self, name) for name in ("system", "test_set", "decode", "measure")},
            **totals_dict(self.counts),
            "missing": self.counts.missing,
            "lm_weight": self.cell.lm_weight,
            "penalty": self.cell.penalty,
            "mbr_beam": beam_as_json(self.mbr_beam),
            **{name: getattr(self, name) for name in (*names.split(), "significant")},
        }


def is_tuned_on_own_set(decode: DecodeDir, chosen_on: str | None, cells: int) -> bool:
    """A cell flatters a set just as well if it was chosen on another decode of that set."""
    if not chosen_on:
        return cells > 1
    if not os.path.isdir(chosen_on):
        return False
    if os.path.samefile(chosen_on, decode.path):
        return True
    own, other = decode.find_data(), DecodeDir(chosen_on).find_data()
    if not (own and other):
        return False
    name = "text" if own.file("text") or other.file("text") else "stm"
    return fingerprint(f"{own.path}/{name}") == fingerprint(f"{other.path}/{name}")


class Scorer:
    """Gives figures by `measure`. With `write`, what it has to score is stored as by `score`."""

    def __init__(
        self, measure: str, nist: bool, lang: LangDir | None, write: bool, cmd: str
    ) -> None:
        """`lang` serves the decodes whose own words cannot be found."""
        self._lang = lang
        self._measure, self._nist, self._write, self._cmd = measure, nist, write, cmd
        self._source = "stored"

    def figure(self, place: Place, dev: Figure | None = None) -> Figure:
        """Return the figure at the decode's own cell, or at that of `dev`."""
        decode = DecodeDir(place.path, data=place.data)
        if self._lang and not decode.find_lang():
            decode = DecodeDir(place.path, data=place.data, graph=self._lang)
        self._source = "stored"

        def score(decode: DecodeDir, settings: ScoreSettings) -> ScoredDecode:
            return self._scored(decode, _as_tuned(settings, dev), self._write)

        if figure := self._nist_figure(place, decode, dev):
            return figure
        if self._nist and (figure := _sclite_figure(place, decode, dev)):
            return figure
        result = self._current(decode, score)
        if not result and (figure := _sclite_figure(place, decode, dev)):
            return figure
        settings = ScoreSettings(unit="word" if self._measure == "wer" else "char")
        if not result:
            result = score(decode, settings)
        elif _can_be_scored(decode) and result.measure != self._measure:
            settings = settings.replace(cells=list(result.grid), mbr_beam=result.mbr_beam)
            chosen_on, result = result.chosen_on, self._scored(decode, _as_tuned(settings, dev))
            result.chosen_on = result.chosen_on or chosen_on
        elif dev and (not _same_cell(dev.cell, result.grid) or dev.mbr_beam != result.mbr_beam):
            result = self._scored(decode, _as_tuned(settings, dev))
        cell = (dev and _same_cell(dev.cell, result.grid)) or result.cell
        figure = Figure(place, result, cell, self._source)
        figure.chosen_on = dev.decode if dev else figure.chosen_on
        return figure

    def _nist_figure(self, place: Place, decode: DecodeDir, dev: Figure | None) -> Figure | None:
        """Serve a decode that `score --nist` has scored, or whose dev set it has."""
        tuned = dev.scores if dev else None
        if tuned is not None and not isinstance(tuned, NistScores):
            return None
        own = nist_result(decode, self._measure, even_if_earlier=self._nist or bool(tuned))
        if tuned and not (own and own.mbr_beam == tuned.mbr_beam and tuned.cell in own.grid):
            if not ((data := decode.find_data()) and data.file("stm")):
                return None
            own = tuned.applied_to(decode, own.nist.ignore if own else None)
        if own is None:
            return None
        figure = Figure(place, own, (tuned or own).cell, "sclite")
        figure.chosen_on = dev.decode if dev else figure.chosen_on
        return figure

    def _current(
        self, decode: DecodeDir, score: Callable[[DecodeDir, ScoreSettings], ScoredDecode]
    ) -> ScoredDecode | None:
        try:
            return current_result(decode, self._measure, score, nist=False)
        except StaleResults:
            # A record knows what scoring again would need. Without one, `score`'s defaults do.
            if "score" in decode.record or not _can_be_scored(decode):
                raise
            return None

    def _scored(
        self, decode: DecodeDir, settings: ScoreSettings, write: bool = False
    ) -> ScoredDecode:
        decode.lattice_files()
        decode.lang()
        if not decode.find_data():
            raise KaldiPyError("cannot tell which data it is of; score it with kaldi-py score")
        settings = settings.replace(cmd=self._cmd, stats=write).suited_to(decode)
        if write:
            from kaldi_py.scoring.score import score_decode

            outcome = score_decode(decode, settings)[0]
        else:
            with cluster_for(self._cmd, decode.path, "score") as cluster:
                paths, lang = decode.lattice_files(), decode.lang()
                source = lattice_source(paths, lang, settings.mbr_beam, cluster)
                outcome = outcomes_in_memory(decode, settings, source)[0]
        self._source = "written" if write else "memory"
        beam, dev = outcome.mbr_beam, settings.params_from
        return ScoredDecode(decode, outcome.name, outcome.grid, beam, dev)


def _can_be_scored(decode: DecodeDir) -> bool:
    return bool(decode.has_lattices and decode.find_data() and decode.find_lang())


def _as_tuned(settings: ScoreSettings, dev: Figure | None) -> ScoreSettings:
    if dev is None:
        return settings
    return settings.replace(
        params_from=dev.decode,
        frozen_cells=dict.fromkeys(settings.measures, dev.cell),
        mbr_beam=dev.mbr_beam,
        search=False,
    )


def _same_cell(cell: Cell, grid: dict[Cell, ErrorCounts]) -> Cell | None:
    """Find a cell in a grid, which may spell its penalty in another way."""
    same = (c for c in grid if (c.lm_weight, c.penalty) == (cell.lm_weight, cell.penalty))
    return next(same, None)


def _sclite_figure(place: Place, decode: DecodeDir, dev: Figure | None) -> Figure | None:
    scores = ScliteScores(decode)
    if not scores.grid:
        return None
    if not (cell := _same_cell(dev.cell, scores.grid) if dev else best_cell(scores.grid)):
        assert dev
        raise KaldiPyError(f"sclite has not scored it at {dev.cell.weighting}, the tuned cell")
    scores.check(cell)
    figure = Figure(place, scores, cell, "sclite")
    figure.chosen_on = dev.decode if dev else None
    return figure
