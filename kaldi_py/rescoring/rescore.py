"""Rescores a decode directory into a new one, and scores it before and after."""

from __future__ import annotations

import copy
import math
import os
import shutil
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from kaldi_py.cluster.launcher import cluster_for
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.progress import Progress
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.lattice_files import lattice_files, require_distinct
from kaldi_py.rescoring.new_decode import RECORD, NewDecode, read_record
from kaldi_py.rescoring.rescore_files import Rescorer, Rescoring, Tally, commonest
from kaldi_py.rescoring.scorer import Scorer
from kaldi_py.scoring.measure import Outcome
from kaldi_py.scoring.settings import ScoreSettings
from kaldi_py.table.outputs import write_file

if TYPE_CHECKING:
    from kaldi_py.cluster.jobs import Cluster
    from kaldi_py.rescoring.cluster_jobs import ClusterRescorer

TUNING_WEIGHTS = [step / 10 for step in range(11)]
# With more of the lattices' words unknown than this, the vocabularies are unrelated.
_MOST_LACKING = 0.9


@dataclass
class RescoreResult:
    """The outcomes, one per measure, are empty without a data directory. `trials` has the best
    error rate at each weight that tuning tried."""

    model: str
    weight: float
    tally: Tally
    has_unknown_word: bool
    before: list[Outcome] = field(default_factory=list)
    after: list[Outcome] = field(default_factory=list)
    oracle: list[Outcome] = field(default_factory=list)
    trials: dict[float, float] = field(default_factory=dict)


def rescore_decode(
    decode: str,
    output: str,
    job: Rescoring,
    *,
    data: str | None = None,
    weight: float | None = None,
    tune: bool = False,
    settings: ScoreSettings | None = None,
) -> RescoreResult:
    """`weight` is the new model's share. With `tune` it is chosen on `data`, and with
    `settings.params_from` it is that of the earlier run there."""
    settings = settings or ScoreSettings()
    weight, first_pass_settings = _frozen(weight, tune, settings)
    if tune and not data:
        raise KaldiPyError("--tune needs the references: give --data")
    paths = lattice_files(decode)
    with NewDecode(output, [decode]) as new, cluster_for(settings.cmd, output, "rescore") as jobs:
        scorer = Scorer(data, job.words, new.scratch) if data else None
        # First, so that faulty references are found before a long run.
        before = scorer.score(decode, first_pass_settings) if scorer else []
        weights = TUNING_WEIGHTS if tune else [] if weight is None else [weight]
        rescorer = _rescorer(job, paths, weights, jobs)
        total = before[0].counts.sentences + len(before[0].unreferenced) if before else None
        trials = {}
        if scorer and tune:
            for trial in TUNING_WEIGHTS:
                _rescore_files(rescorer, paths, new.draft, trial, total, settings)
                trials[trial] = scorer.score(new.draft, settings)[0].counts.percent
            weight = min(trials, key=trials.__getitem__)
        weight = rescorer.default_weight if weight is None else weight
        tally = _rescore_files(rescorer, paths, new.draft, weight, total, settings)
        result = RescoreResult(
            rescorer.name, weight, tally, rescorer.has_unknown_word, before, trials=trials
        )
        if all(f"{decode}/lat.{number + 1}.gz" in paths for number in range(len(paths))):
            write_file(f"{new.draft}/num_jobs", f"{len(paths)}\n")
        shutil.copyfile(job.words, f"{new.draft}/words.txt")
        new.publish(_record(decode, job, result))
        if scorer:
            result.after = scorer.score(output, settings, in_place=True)
            result.oracle = scorer.oracle(output, settings)
    return result


def _rescorer(
    job: Rescoring, paths: list[str], weights: list[float], cluster: Cluster | None
) -> Rescorer | ClusterRescorer:
    if cluster is None:
        return Rescorer(job, remember=len(weights) > 1)
    from kaldi_py.rescoring.cluster_jobs import ClusterRescorer

    return ClusterRescorer(cluster, job, paths, weights)


def _frozen(
    weight: float | None, tune: bool, settings: ScoreSettings
) -> tuple[float | None, ScoreSettings]:
    """The weight, and the settings for the first pass, which keeps to its own best cell on dev."""
    if tune and (weight is not None or settings.params_from):
        raise KaldiPyError("--tune chooses the weight, so give neither --weight nor --params-from")
    if settings.params_from and (record := read_record(settings.params_from)):
        settings = copy.copy(settings)
        try:
            weight = float(record["weight"]) if weight is None else weight
            cells = [Cell.from_file_name(name) for name in record["first_pass_cells"]]
        except (KeyError, TypeError, ValueError):
            raise KaldiPyError(f"{settings.params_from}/{RECORD} is not from rescoring") from None
        if any(cells):
            settings.cells, settings.params_from = list(dict.fromkeys(filter(None, cells))), None
    elif settings.params_from and weight is None:
        raise KaldiPyError(f"{settings.params_from} was not made by rescoring, so it has no weight")
    if weight is not None and not (math.isfinite(weight) and weight >= 0):
        raise KaldiPyError(f"the weight must be a number from 0 up, not {weight:g}")
    return weight, settings


def _rescore_files(
    rescorer: Rescorer | ClusterRescorer,
    paths: list[str],
    folder: str,
    weight: float,
    total: int | None,
    settings: ScoreSettings,
) -> Tally:
    tally = Tally()
    keys = []
    with Progress(f"Rescoring at weight {weight:g}", total, settings.progress) as progress:
        for path in paths:
            target = f"{folder}/{os.path.basename(path)}"
            part = rescorer.rescore_file(path, target, weight, progress)
            keys.append(part.keys)
            tally.add(part)
    require_distinct(paths, keys)
    _require_effect(tally, rescorer.name, os.path.dirname(paths[0]))
    return tally


def _require_effect(tally: Tally, model: str, decode: str) -> None:
    if not tally.keys:
        raise KaldiPyError(f"{decode} has no lattices")
    if len(tally.unchanged) == len(tally.keys):
        key, reason = next(iter(tally.unchanged.items()))
        raise KaldiPyError(f"{model} can rescore no utterance; in {printable(key)}, {reason}")
    if tally.lacking.total() > _MOST_LACKING * tally.uses:
        raise KaldiPyError(
            f"{model} lacks {tally.lacking.total() / tally.uses:.0%} of the words in the lattices: "
            f"{commonest(tally.lacking)}. Do their case, encoding and segmentation agree?"
        )


def _record(decode: str, job: Rescoring, result: RescoreResult) -> dict[str, Any]:
    return {
        "decode": decode,
        "old_lm": job.old_lm,
        "new_lm": result.model,
        "weight": result.weight,
        "trials": result.trials,
        "first_pass_cells": [outcome.best.file_name(outcome.name) for outcome in result.before],
        "lacking": dict(result.tally.lacking.most_common()),
        "unchanged": result.tally.unchanged,
    }
