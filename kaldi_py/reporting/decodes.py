"""A decode's reference and hypotheses as they are today, at the cell that the report describes."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.counts import ErrorCounts
from kaldi_py.metrics.inputs import Inputs, read_inputs
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.tuning import chosen_beam
from kaldi_py.reporting.cell_texts import CellTexts
from kaldi_py.reporting.diagnosis import Grid, GridCell
from kaldi_py.reporting.measuring import Tuning
from kaldi_py.scoring.current import current_result, nist_result
from kaldi_py.scoring.held_out import tuned_on
from kaldi_py.scoring.measure import best_cell, printed_rate
from kaldi_py.scoring.result import RecordedScores, ScoredDecode, StaleResults
from kaldi_py.scoring.same_words import same_but_for_filters
from kaldi_py.scoring.settings import ScoreSettings
from kaldi_py.text.formats.reading import as_utf8
from kaldi_py.text.rules import TextRules
from kaldi_py.text.settings import TextSettings
from kaldi_py.text.transcripts import Transcripts

if TYPE_CHECKING:
    from kaldi_py.scoring.nist.result import NistScores


class ChosenCell(NamedTuple):
    inputs: Inputs
    cell: Cell
    grid: Grid


def _cell(weighting: Weighting) -> Cell:
    weight = weighting.lm_weight
    return Cell(int(weight) if weight == int(weight) else weight, str(float(weighting.penalty)))


def _stored_result(decode: DecodeDir, measure: str, afresh: bool) -> ScoredDecode | None:
    try:
        return current_result(decode, measure, nist=not afresh)
    except StaleResults:
        if afresh:
            return None
        raise


class DecodeTexts:
    """The texts that were `scored`, or the lattices' if there are none or if `afresh`."""

    def __init__(
        self, decode: DecodeDir, settings: TextSettings, tuning: Tuning, afresh: bool
    ) -> None:
        self.decode, self._settings, self._tuning = decode, settings.for_transcripts(), tuning
        measure = "wer" if settings.rules.unit == "word" else "cer"
        self.scored = scored = _stored_result(decode, measure, afresh)
        if not scored and not (decode.find_data() and decode.find_lang()):
            raise KaldiPyError(
                f"{decode.path} has not been scored; name its data and graph directories too, "
                f"as {option('data')} and {option('graph')}"
            )
        dev = tuned_on(tuning.params_from, measure) if tuning.params_from else None
        self._tuned = tuned = dev or scored
        self._chosen_on = dev.decode.path if dev else scored.chosen_on if scored else None
        self.mbr_beam = chosen_beam(
            tuning.decode_mbr, tuning.beam, tuned.mbr_beam if tuned else None
        )
        self._cells = list(scored.grid) if scored else ScoreSettings().cells
        if scored and scored.mbr_beam == self.mbr_beam and not afresh:
            self._source = scored
            self._cells = _without_leftovers(scored)
        else:
            grid = dict.fromkeys(self._cells, ErrorCounts(1))
            self._source = ScoredDecode(decode, measure, grid, self.mbr_beam)
        self.reference_path = self._source.reference_path
        self._texts = cache(lambda *cells: CellTexts(cells, self._source.hypotheses(cells)))

    def _fixed_cell(self) -> Cell | None:
        """The one that is given or was chosen on a dev set, and so is not to be tuned here."""
        lmwt, wip = self._tuning[:2]
        if lmwt is None and wip is None:
            return self._tuned.cell if self._tuned and self._chosen_on else None
        base = self._tuned.cell.weighting if self._tuned else Weighting()
        return _cell(
            Weighting(
                base.lm_weight if lmwt is None else lmwt, base.penalty if wip is None else wip
            )
        )

    def _inputs(self, reference: bytes, hypotheses: bytes, rules: TextRules) -> Inputs:
        def parsed(text: bytes, name: str, like: Transcripts | None = None) -> Transcripts:
            return Transcripts(as_utf8(text, name, self._settings.encoding), name, like)

        said = parsed(reference, self.reference_path)
        heard = parsed(hypotheses, f"the decode in {self.decode.path}", said)
        settings = self._settings._replace(rules=rules, encoding=None)
        settings = settings._replace(mode=settings.mode or "present")
        return (read_inputs if settings.glm else Inputs)([said, heard], settings)

    def _counts_as_scored(self, rules: TextRules) -> bool:
        """Whether the stored counts are those of `rules`, which spares aligning every cell."""
        as_kaldi = rules == TextRules() and self._settings.mode in (None, "present")
        is_word_rate = self._source.measure == "wer" and not self._settings.encoding
        return as_kaldi and is_word_rate and self._source is self.scored

    def choose(self, rules: TextRules) -> ChosenCell:
        """The fixed cell, or else the best under `rules`. Of equals, that which scoring chose."""
        source, fixed = self._source, self._fixed_cell()
        cells = self._cells
        if fixed:
            fixed = next((cell for cell in cells if cell.weighting == fixed.weighting), fixed)
            cells = list(dict.fromkeys([*cells, fixed]))
        known = source.grid if self._counts_as_scored(rules) else {}
        unknown = [cell for cell in cells if cell not in known]
        likeliest = fixed or source.cell
        texts, reference = self._texts(*dict.fromkeys([likeliest, *unknown])), source.reference()
        counts = {cell: known[cell] for cell in cells if cell in known}

        def align(said: bytes, heard: bytes) -> Alignment:
            if not said:
                said, heard = reference, texts.text(likeliest)  # So that the error names them.
            return self._inputs(said, heard, rules).error_rate().alignment

        if unknown:
            counts |= texts.counts(reference, align, self._settings.mode == "all")
        chosen = fixed or (source.cell if known else self._best({c: counts[c] for c in cells}))
        rates = {c: GridCell(c.lm_weight, c.penalty, counts[c].percent) for c in cells}
        is_given = self._tuning[:2] != (None, None)
        origin = None if is_given else self._chosen_on
        grid = Grid(list(rates.values()), rates[chosen], origin, is_given, self.mbr_beam)
        return ChosenCell(self._inputs(reference, texts.text(chosen), rules), chosen, grid)

    def _best(self, counts: dict[Cell, ErrorCounts]) -> Cell:
        best, tuned = best_cell(counts), self.scored.cell if self.scored else None
        ties = tuned in counts and printed_rate(counts[tuned]) == printed_rate(counts[best])
        return tuned if tuned and ties else best


class TimedDecodeTexts(DecodeTexts):
    """The CTMs and the STM of a decode that was last scored the NIST way."""

    def __init__(self, scored: NistScores, settings: TextSettings, tuning: Tuning) -> None:
        self.decode, self._tuning, self.scored = scored.decode, tuning, scored
        self._settings = scored.with_glm(settings.for_transcripts())
        dev = tuned_on(tuning.params_from, scored.measure) if tuning.params_from else None
        self._chosen_on = dev.decode.path if dev else scored.chosen_on
        self.mbr_beam = chosen_beam(tuning.decode_mbr, tuning.beam, (dev or scored).mbr_beam)
        self._scores = scored.with_beam(self.mbr_beam)
        self._tuned, self.reference_path = dev or self._scores, scored.stm_path

    def choose(self, rules: TextRules) -> ChosenCell:
        """The grid is that of the scoring, and names its cells as the folders do."""
        scores, settings = self._scores, self._settings._replace(rules=rules)
        cell = self._fixed_cell() or scores.cell
        cell = next((each for each in scores.grid if each.weighting == cell.weighting), cell)
        (ctm,) = scores.hypothesis_sides([cell], settings.encoding)
        inputs = read_inputs([self.reference_path, ctm], settings)
        own = inputs.error_rate().counts
        # Under other rules than the scoring's, its other cells do not compare.
        is_alike = cell not in scores.grid or own.errors == scores.grid[cell].errors
        counts = (scores.grid if is_alike else {}) | {cell: own}
        rates = {
            each: GridCell(each.lm_weight, scores.folder_cell(each).penalty, counts[each].percent)
            for each in counts
        }
        is_given = self._tuning[:2] != (None, None)
        origin = None if is_given else self._chosen_on
        grid = Grid(list(rates.values()), rates[cell], origin, is_given, self.mbr_beam)
        return ChosenCell(inputs, cell, grid)


def decode_texts(
    decode: DecodeDir, settings: TextSettings, tuning: Tuning, afresh: bool
) -> DecodeTexts:
    measure = "wer" if settings.rules.unit == "word" else "cer"
    if not afresh and (scored := nist_result(decode, measure)):
        return TimedDecodeTexts(scored, settings, tuning)
    return DecodeTexts(decode, settings, tuning, afresh)


def _without_leftovers(scored: ScoredDecode) -> list[Cell]:
    """With no record, only the best cell has been checked. Others may be an earlier decode's."""
    cells, decode = list(scored.grid), scored.decode
    if isinstance(scored, RecordedScores) or not scored.is_stored:
        return cells
    if not (decode.has_lattices and decode.find_lang()):
        return cells
    fresh = ScoredDecode(decode, scored.measure, scored.grid, scored.mbr_beam).hypotheses(cells)
    texts = zip(cells, fresh, scored.hypotheses(cells), strict=True)
    return [
        cell
        for cell, text, stored in texts
        if cell == scored.cell or same_but_for_filters(text, stored, is_newer=False)
    ]
