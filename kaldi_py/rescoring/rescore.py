"""Rescores a decode directory into a new one, and scores it before and after."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.lm.loading import is_ngram
from kaldi_py.lm.replacement import search_weight
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.lattice_files import lattice_files
from kaldi_py.rescoring.contexts import previous_words
from kaldi_py.rescoring.models import default_weight
from kaldi_py.rescoring.old_model import held_models
from kaldi_py.rescoring.oracle import oracle_outcomes, reference_words
from kaldi_py.rescoring.rescore_files import FileNotes, RescoreJob, Tally, commonest
from kaldi_py.rescoring.second_pass import LANGUAGE_MODELS, Draft, SecondPass, scoring_like
from kaldi_py.rescoring.settings import SEARCH_LMWT, Path, RescoreSettings
from kaldi_py.scoring.current import current_result
from kaldi_py.scoring.measure import Outcome
from kaldi_py.scoring.result import StaleResults
from kaldi_py.scoring.settings import ScoreSettings

TUNING_WEIGHTS = [step / 10 for step in range(11)]
# With more of the lattices' words unknown than this, the vocabularies are unrelated.
_MOST_LACKING = 0.9


@dataclass
class RescoreResult:
    """What a rescoring did. `str` of it is the command's summary.

    `settings` has all that was given, tuned or taken by default. `trials` has the best error rate
    at each weight that tuning tried. `before`, `after` and `oracle` have an outcome for each
    measure, and are empty without references. `no_oracle` says why else that one is.
    """

    output: str
    model: str
    settings: RescoreSettings
    scoring: ScoreSettings
    tally: Tally
    has_unknown_word: bool
    trials: dict[float, float]
    before: list[Outcome]
    after: list[Outcome]
    oracle: list[Outcome] = field(default_factory=list)
    no_oracle: str = ""

    @property
    def weight(self) -> float:
        assert self.settings.weight is not None
        return self.settings.weight

    def __str__(self) -> str:
        from kaldi_py.rescoring.rescore_text import summary_lines

        return "\n".join(summary_lines(self))


def rescore(
    decode: Path,
    old: Path,
    new: Any,
    output: Path,
    *,
    data: Path | None = None,
    graph: Path | None = None,
    recipe: Path | None = None,
    tune: bool = False,
    weight: float | None = None,
    add: bool | None = None,
    mix: Path | Sequence[Path] = (),
    mix_weights: Sequence[float] | None = None,
    effort: int | None = None,
    nbest: int | None = None,
    search_lmwt: float | None = None,
    context: bool | None = None,
    segments: Path | None = None,
    keep_case: bool | None = None,
    device: str | None = None,
    **scoring: Any,
) -> RescoreResult:
    """Do what `kaldi-py rescore` does. `new` may also be a function or a model of your own.

    `RescoreSettings` explains the options. Those of `kaldi_py.score`, such as `params_from`,
    `unit` and `cmd`, are taken too.
    """
    settings = RescoreSettings(
        weight=weight,
        add=add,
        mix=RescoreSettings.names(mix),
        mix_weights=None if mix_weights is None else tuple(mix_weights),
        effort=effort,
        nbest=nbest,
        search_lmwt=search_lmwt,
        context=True if segments else context,
        keep_case=keep_case,
        device=device,
    )
    source = DecodeDir(decode, graph=graph, data=data, recipe=recipe)
    grid, output = scoring_like(source, scoring), os.fspath(output)
    if tune:
        _require_tunable(settings, data, grid)
    run = SecondPass("rescore", source, output, grid)
    if grid.params_from:
        if weight is None:
            _require_same_model(new, run.frozen, grid.params_from)
        settings = settings.completed_by(run.frozen, grid.params_from)
    with run:
        job = _job(run, os.fspath(old), new, settings, tune, segments)
        if tune and settings.weight is None:
            draft = _tuned(run, job)
        else:
            chosen = default_weight(new) if settings.weight is None else float(settings.weight)
            draft = run.rewrite(job, [chosen])
        result = _publish(run, job, draft)
    if data:
        try:
            result.oracle = oracle_outcomes(source, lattice_files(output), run.settings)
        except KaldiPyError as error:
            result.no_oracle = str(error)
    return result


def _require_tunable(settings: RescoreSettings, data: Path | None, grid: ScoreSettings) -> None:
    fits_mixture = settings.mix and settings.mix_weights is None
    if grid.params_from or (settings.weight is not None and not fits_mixture):
        raise KaldiPyError(
            f"{option('tune', True)} chooses the weight, so give neither {option('weight')} nor "
            f"{option('params_from')}"
        )
    if not data:
        raise KaldiPyError(f"{option('tune', True)} needs the references: give {option('data')}")


def _require_same_model(new: Any, tuned: dict[str, Any], dev: str) -> None:
    """It goes by the last part of the name, since a recipe may have been moved."""
    if isinstance(new, (str, os.PathLike)) and (model := tuned.get("new_lm")):
        name = os.path.basename(os.path.normpath(new))
        if name not in str(model):
            raise KaldiPyError(
                f"the weight of {dev} is for {model}, not {name}; give {option('weight')} too"
            )


def _job(
    run: SecondPass,
    old: str,
    new: Any,
    settings: RescoreSettings,
    tune: bool,
    segments: Path | None,
) -> RescoreJob:
    lmwt = None if is_ngram(new) or settings.search_lmwt else _first_pass_lmwt(run)
    contexts = {}
    if settings.context:
        weighting = Weighting(settings.search_lmwt or lmwt or SEARCH_LMWT)
        contexts = previous_words(run.decode, os.fspath(segments) if segments else None, weighting)
    references = list(reference_words(run.decode).values()) if tune and settings.mix else None
    held = held_models(run.decode)
    return RescoreJob(run.lang, old, new, settings, held, run.paths[0], contexts, references, lmwt)


def _first_pass_lmwt(run: SecondPass) -> float | None:
    """None if the decode has no scores that still hold."""
    if run.before:
        return run.before[0].best.lm_weight
    try:
        result = current_result(run.decode)
    except StaleResults:
        return None
    return result.cell.lm_weight if result else None


def _tuned(run: SecondPass, job: RescoreJob) -> Draft:
    """One search serves all the weights. If a high one wins, those get a search of their own."""
    draft = run.rewrite(job, TUNING_WEIGHTS)
    guide = search_weight(draft.value)
    if draft.notes[0].settings.effort and guide != search_weight(min(TUNING_WEIGHTS)):
        return run.rewrite(job, [each for each in TUNING_WEIGHTS if search_weight(each) == guide])
    return draft


def _publish(run: SecondPass, job: RescoreJob, draft: Draft) -> RescoreResult:
    notes: FileNotes = draft.notes[0]
    tally = Tally()
    for each in draft.notes:
        tally.add(each.tally)
    _require_effect(tally, notes.name)
    settings = replace(notes.settings, weight=draft.value)
    outcome = {
        LANGUAGE_MODELS: [held._asdict() for held in notes.held[draft.value]],
        "lacking": dict(tally.lacking.most_common()),
        "unchanged": tally.unchanged,
    }
    run.publish(draft, {"old_lm": job.old, "new_lm": notes.name, **settings.as_record()}, outcome)
    return RescoreResult(
        output=run.output,
        model=notes.name,
        settings=settings,
        scoring=run.settings,
        tally=tally,
        has_unknown_word=notes.has_unknown_word,
        trials=run.trials,
        before=run.before,
        after=run.after,
    )


def _require_effect(tally: Tally, model: str) -> None:
    if len(tally.unchanged) == tally.utterances:
        key, reason = next(iter(tally.unchanged.items()))
        raise KaldiPyError(f"{model} can rescore no utterance; in {printable(key)}, {reason}")
    if tally.lacking.total() > _MOST_LACKING * tally.uses:
        raise KaldiPyError(
            f"{model} lacks {tally.lacking.total() / tally.uses:.0%} of the words in the lattices: "
            f"{commonest(tally.lacking)}. Do their case, encoding and segmentation agree?"
        )
