"""Rescoring by a job per lattice file."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable
from typing import NamedTuple

from kaldi_py.cluster.jobs import Cluster
from kaldi_py.cluster.parts import Job
from kaldi_py.errors import KaldiPyError
from kaldi_py.lm.loading import model_source
from kaldi_py.rescoring.rescore_files import Rescorer, Rescoring, Tally


class _Rescored(NamedTuple):
    """`files` has, for each weight, the name of the new lattice file and its tally."""

    name: str
    has_unknown_word: bool
    default_weight: float
    files: dict[float, tuple[str, Tally]]


def _rescore(job: Rescoring, path: str, weights: list[float], folder: str) -> _Rescored:
    rescorer = Rescorer(job, remember=len(weights) > 1)
    files = {}
    for place, weight in enumerate(weights or [rescorer.default_weight]):
        target = os.path.join(folder, f"lat.{place}.gz")
        files[weight] = target, rescorer.rescore_file(path, target, weight)
    return _Rescored(rescorer.name, rescorer.has_unknown_word, rescorer.default_weight, files)


class ClusterRescorer:
    """Stands in for a `Rescorer` at `weights`, or the default one. Only the jobs load models."""

    def __init__(
        self, cluster: Cluster, job: Rescoring, paths: list[str], weights: list[float]
    ) -> None:
        if not isinstance(job.new_lm, (str, os.PathLike)):
            raise KaldiPyError("jobs on a cluster need the new LM by name, such as module:function")
        models = [job.words, job.old_lm, model_source(os.fspath(job.new_lm))]
        parts = cluster.run(
            [Job(_rescore, (job, path, weights), [path, *models], True) for path in paths]
        )
        self.name, self.has_unknown_word, self.default_weight, _ = parts[0]
        self._files = {path: part.files for path, part in zip(paths, parts, strict=True)}

    def rescore_file(
        self, source: str, target: str, weight: float, progress: Callable[[], object]
    ) -> Tally:
        made, tally = self._files[source][weight]
        shutil.copyfile(made, target)
        return tally
