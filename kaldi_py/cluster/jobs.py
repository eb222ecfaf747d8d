"""Runs the jobs whose parts are missing, and keeps the parts until the whole command succeeds."""

from __future__ import annotations

import fcntl
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from kaldi_py.cluster.array_job import ArrayJob
from kaldi_py.cluster.parts import Job, is_whole, part_folder, read_part
from kaldi_py.errors import KaldiPyError


class Cluster:
    """`folder` is ours alone, and must be at the same path on every machine."""

    def __init__(self, launcher: list[str], folder: str) -> None:
        if not shutil.which(launcher[0]):
            raise KaldiPyError(
                f"--cmd: cannot find the program {launcher[0]}; source the recipe's path.sh, "
                "or give --cmd run.pl to work on this machine"
            )
        self._launcher, self._folder = launcher, Path(folder)
        self._run = os.urandom(8).hex()
        self._lock: int | None = None

    def __enter__(self) -> Cluster:
        return self

    def run(self, jobs: Sequence[Job]) -> list[Any]:
        """Run the jobs, and return each one's value."""
        self._claim_folder()
        parts = [self._part_of(job) for job in jobs]
        missing = {part: job for part, job in zip(parts, jobs, strict=True) if not is_whole(part)}
        if missing:
            self._make(missing)
        return list(map(read_part, parts))

    def _part_of(self, job: Job) -> Path:
        return part_folder(job, self._folder, self._run)

    def _make(self, missing: dict[Path, Job]) -> None:
        array = ArrayJob(self._folder, missing)
        array.submit(self._launcher)
        if stale := [part for part, job in missing.items() if part != self._part_of(job)]:
            for part in stale:
                shutil.rmtree(part, ignore_errors=True)
            path = missing[stale[0]].inputs[0]
            raise KaldiPyError(f"an input of the job for {path} changed while it ran; run again")
        if lost := [part for part in missing if not is_whole(part)]:
            raise KaldiPyError(
                f"{len(lost)} of {len(missing)} jobs did not finish; a rerun does only those. "
                + array.fate(lost[0])
            )

    def _claim_folder(self) -> None:
        if self._lock is not None:
            return
        try:
            self._folder.mkdir(exist_ok=True)
            self._lock = os.open(self._folder / "lock", os.O_RDWR | os.O_CREAT, 0o666)
        except OSError as error:
            raise KaldiPyError(f"{self._folder}: cannot write there: {error.strerror}") from None
        with suppress(OSError):  # Some cluster file systems have no locks.
            fcntl.flock(self._lock, fcntl.LOCK_SH)

    def __exit__(self, error_type: object, *details: object) -> None:
        if self._lock is None:
            return
        shared = _held_by_others(self._lock)
        os.close(self._lock)  # NFS cannot remove a folder with an open file.
        if error_type is None and not shared:
            shutil.rmtree(self._folder, ignore_errors=True)


def _held_by_others(lock: int) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
