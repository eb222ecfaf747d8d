"""Rescoring and combination by a job per lattice file."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from kaldi_py.cluster.jobs import Cluster
from kaldi_py.cluster.parts import Job
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.io.codec import read_lattice_without_ids
from kaldi_py.lm.loading import model_source
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.decode_dir import decode_lattices
from kaldi_py.rescoring.combine_files import Combined, System, combine_files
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


def _combine_jobs(systems: Sequence[System], *options: Any) -> list[Job]:
    """A job for each file of the first system.

    The systems may have split the utterances differently, so their keys are read here, and each
    job gets just the files that hold its own. The first job also takes what that system lacks.
    """
    homes = [
        {key: path for path, key, _ in decode_lattices(system.paths, read_lattice_without_ids)}
        for system in systems
    ]
    shares: dict[str, list[str]] = {path: [] for path in systems[0].paths}
    for key in sorted(set().union(*homes)):
        shares[homes[0].get(key, systems[0].paths[0])].append(key)
    jobs = []
    for path, keys in shares.items():
        needed = [
            system._replace(paths=sorted({home[key] for key in keys if key in home}))
            for system, home in zip(systems, homes, strict=True)
        ]
        inputs = [file for system in needed for file in (*system.paths, system.words)]
        jobs.append(Job(_combine, (needed, keys, *options), [path, *inputs]))
    return jobs


def _combine(systems: list[System], keys: list[str], cells: list[Cell], beam: float) -> Combined:
    return combine_files(systems, cells, beam, only=set(keys))


def combine_on(
    cluster: Cluster, systems: Sequence[System], cells: list[Cell], beam: float
) -> Combined:
    """What `combine_files` gives."""
    parts = cluster.run(_combine_jobs(systems, cells, beam))
    texts = zip(*(part.texts for part in parts), strict=True)
    absent = zip(*(part.absent for part in parts), strict=True)
    return Combined(
        [_sorted_by_key(b"".join(pieces)) for pieces in texts],
        [sorted(key for keys in pieces for key in keys) for pieces in absent],
    )


def _sorted_by_key(text: bytes) -> bytes:
    lines = sorted(text.split(b"\n")[:-1], key=lambda line: line.partition(b" ")[0])
    return b"".join([line + b"\n" for line in lines])
