"""Combination by a job per lattice file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from kaldi_py.cluster.jobs import Cluster
from kaldi_py.cluster.parts import Job
from kaldi_py.lattice.io.codec import read_lattice_without_ids
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.lattice_files import decode_lattices
from kaldi_py.rescoring.combine_files import Combined, System, combine_files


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
