"""The one way to read a decode's results. It never gives a figure that the inputs no longer do."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError
from kaldi_py.recipe.lattice_files import require_finished
from kaldi_py.recipe.record import RECORD
from kaldi_py.recipe.result_files import MEASURES, best_name, hypothesis_name, reference_name
from kaldi_py.scoring.lattice_source import lattice_source
from kaldi_py.scoring.provenance import NIST_SCORE, SCORE, changed_inputs, grid_from_record
from kaldi_py.scoring.result import RecordedScores, ScoredDecode, StaleResults
from kaldi_py.scoring.settings import ScoreSettings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from kaldi_py.recipe.decode_dir import DecodeDir
    from kaldi_py.recipe.record import Step
    from kaldi_py.scoring.lattice_source import HypothesisSource
    from kaldi_py.scoring.measure import Outcome
    from kaldi_py.scoring.nist.result import NistScores

    Scorer = Callable[[DecodeDir, ScoreSettings], ScoredDecode]

_INPUT_NAMES = {"text": "references"}


def current_result(
    decode: DecodeDir, measure: str = "wer", score: Scorer | None = None, nist: bool = True
) -> ScoredDecode | None:
    """A decode's result by `measure`, or by the other if only that was scored. None if neither.

    Stored results are checked first. If ours are stale, the decode is scored again in memory,
    or by `score`, with the same settings. If another program's are, `StaleResults` is raised.
    Of plain and NIST scores the later count, and without `nist` only the plain ones.
    """
    require_finished(decode.path, decode.record)
    order = sorted(MEASURES, key=lambda name: name != measure)
    score = score or scored_in_memory
    try:
        for name, step in reversed(decode.record.items()):
            if name == SCORE and (result := _recorded_result(decode, step, order, score)):
                return result
            if name == NIST_SCORE and nist and (timed := nist_result(decode, measure, True)):
                return timed
    except KeyError, TypeError, IndexError:
        raise _damaged(decode) from None
    from kaldi_py.scoring.unrecorded import unrecorded_result

    return unrecorded_result(decode, order)


def nist_result(
    decode: DecodeDir, measure: str = "wer", even_if_earlier: bool = False
) -> NistScores | None:
    """Return what `score --nist` gives today, if that is how the decode was last scored."""
    scorings = [name for name in decode.record if name in (SCORE, NIST_SCORE)]
    if NIST_SCORE not in (scorings if even_if_earlier else scorings[-1:]):
        return None
    from kaldi_py.scoring.nist.result import recorded_result

    require_finished(decode.path, decode.record)
    try:
        return recorded_result(decode, decode.record[NIST_SCORE], measure)
    except KeyError, TypeError, IndexError:
        raise _damaged(decode) from None


def _damaged(decode: DecodeDir) -> KaldiPyError:
    return KaldiPyError(f"{decode.path}/{RECORD}: the record is damaged; remove it")


def _recorded_result(
    decode: DecodeDir, step: Step, order: list[str], score: Scorer
) -> ScoredDecode | None:
    """None if another program has scored since, or the record does not vouch for the files."""
    measure = next((name for name in order if name in step.outcome), None)
    if measure is None:
        return None
    stored = step.outcome[measure]
    settings = ScoreSettings.from_record(stored["settings"]).replace(measures=(measure,))
    if not step.finished:
        return _scored_again(decode, step, settings, ["results"], score)
    grid = grid_from_record(stored["grid"])
    result = RecordedScores(decode, measure, grid, settings.mbr_beam, settings.params_from)
    result.step, cell = step, result.cell
    names = (best_name(measure), cell.file_name(measure), hypothesis_name(cell), reference_name())
    if not step.inputs or not all(map(step.made, names)):
        return None
    changed = changed_inputs(step, decode)
    return _scored_again(decode, step, settings, changed, score) if changed else result


def _scored_again(
    decode: DecodeDir, step: Step, settings: ScoreSettings, changed: list[str], score: Scorer
) -> ScoredDecode:
    changed = [_INPUT_NAMES.get(role, role) for role in changed]
    lost_filters = step.inputs.get("filters") and not step.place("local")
    if lost_filters or not (decode.has_lattices and decode.find_data() and decode.find_lang()):
        raise StaleResults(
            f"{decode.path}: its {' and '.join(changed)} have changed since it was scored; "
            "score it again"
        )
    result = score(decode, settings)
    result.changed = changed
    return result


def outcomes_in_memory(
    decode: DecodeDir, settings: ScoreSettings, source: HypothesisSource | None = None
) -> list[Outcome]:
    """What `score` would find, with nothing written. `source` stands in for the lattices."""
    from kaldi_py.scoring.score import frozen
    from kaldi_py.scoring.sweep import Sweep

    settings = frozen(settings.suited_to(decode), "")
    source = source or lattice_source(decode.lattice_files(), decode.lang(), settings.mbr_beam)
    return Sweep(decode.path, decode.data(), decode.filters(), settings, source).run()


def scored_in_memory(decode: DecodeDir, settings: ScoreSettings | None = None) -> ScoredDecode:
    """The result of the first measure of `settings`, whatever is stored."""
    settings = settings or ScoreSettings()
    outcome = outcomes_in_memory(decode, settings)[0]
    return ScoredDecode(decode, outcome.name, outcome.grid, outcome.mbr_beam, settings.params_from)
