"""Combination by a job per lattice file of the first system."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence

from kaldi_py.cluster.jobs import Cluster
from kaldi_py.cluster.parts import Job
from kaldi_py.rescoring.combination.contents import Contents
from kaldi_py.rescoring.combination.passes import CombinedUtterance, CombinePass, combine_files


def _run_job(plan: CombinePass, folder: str) -> tuple[list[CombinedUtterance], str]:
    target = os.path.join(folder, "lat.gz")
    return list(combine_files(plan, [target] if plan.lattice_cell else [])), target


def _job(plan: CombinePass, contents: Sequence[Contents], place: int) -> Job:
    """The systems may be split differently, so a job gets just the files that hold its keys."""
    systems = []
    for system, held in zip(plan.systems, contents, strict=True):
        keys = [key for key in plan.keys[place] if key in held.file_of_key]
        needed = {held.file_of_key[key] for key in keys}
        paths = [path for path in system.paths if path in needed]
        systems.append(system._replace(paths=paths, keys=keys))
    inputs = [contents[0].paths[place], *(path for system in systems for path in system.paths)]
    return Job(_run_job, (plan._replace(systems=systems, keys=[plan.keys[place]]),), inputs, True)


def combine_on(
    cluster: Cluster, plan: CombinePass, contents: Sequence[Contents], targets: Sequence[str]
) -> list[CombinedUtterance]:
    """What `combine_files` gives."""
    parts = cluster.run([_job(plan, contents, place) for place in range(len(plan.keys))])
    for (_, made), target in zip(parts, targets, strict=False):
        shutil.copyfile(made, target)
    return [utterance for utterances, _ in parts for utterance in utterances]
