"""One submission: its script, a file and a log for each job, and the call of the launcher.

Kaldi's launchers paste the log's path and the command into shell code unquoted, and replace JOB
in both. So they get only one path, a plain one, and all else reaches the jobs in files.
"""

from __future__ import annotations

import locale
import os
import pickle
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kaldi_py.cluster.parts import Job
from kaldi_py.errors import printable
from kaldi_py.table.outputs import write_file

# Besides JOB, the queue launchers rewrite /log/q in a path.
_NOT_PLAIN = re.compile(r"[^\w./-]|^-|JOB|/(log|LOG)/*q", re.ASCII)


class ArrayJob:
    """`jobs` has each job under the folder of its part."""

    def __init__(self, parent: Path, jobs: dict[Path, Job]) -> None:
        self._jobs = jobs
        # A new name, since jobs of an interrupted run may still be in the queue.
        self._folder = parent / f"array-{os.urandom(4).hex()}"
        self._launcher_log = self._folder / "launcher.log"

    def submit(self, launcher: list[str]) -> None:
        """Run the launcher and wait for it. Only the parts can tell which jobs finished."""
        self._folder.mkdir()
        for number, (part, job) in enumerate(self._jobs.items(), 1):
            write_file(f"{self._folder}/{number}.job", pickle.dumps((job, part)))
        write_file(f"{self._folder}/job.sh", os.fsencode(self._script(_threads_asked(launcher))))
        with _plain_path(self._folder) as folder, self._launcher_log.open("wb") as log:
            array = [f"JOB=1:{len(self._jobs)}", f"{folder}/job.JOB.log"]
            command = [*launcher, *array, "sh", f"{folder}/job.sh", "JOB"]
            with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as run:
                try:
                    run.wait()
                finally:
                    run.terminate()  # If we are being stopped, this has it cancel the jobs.

    def _script(self, threads: int) -> str:
        """Write a job with the caller's Python, packages and file names, whatever path.sh sets."""
        code = (
            f"import sys; sys.path[:] = {ascii(list(map(str, sys.path)))}; "
            "from kaldi_py.cluster.worker import main; main()"
        )
        python = [sys.executable, "-X", "utf8"]
        if sys.getfilesystemencoding() != "utf-8":
            python = ["env", f"LC_ALL={locale.setlocale(locale.LC_CTYPE)}", sys.executable]
        command = shlex.join([*python, "-c", code, str(self._folder), str(threads)])
        return f'cd {shlex.quote(os.getcwd())} && exec {command} "$1"\n'

    def fate(self, part: Path) -> str:
        """Say what is known of a job that left no part."""
        number = list(self._jobs).index(part) + 1
        job = f"The job for {self._jobs[part].inputs[0]}"
        log, error = self._folder / f"job.{number}.log", self._folder / f"{number}.error"
        if error.exists():
            return f"{job} failed: {_text(error)}; its log is {log}"
        if log.exists():
            return f"{job} was lost; its log is {log}"
        said = _text(self._launcher_log).strip().rpartition("\n")[2]
        ending = f", which ends: {printable(said, 200)}" if said else ""
        return f"{job} never began its log, {log}; see {self._launcher_log}{ending}"


def _text(path: Path) -> str:
    return path.read_bytes().decode(errors="surrogateescape")


def _threads_asked(launcher: list[str]) -> int:
    """By Kaldi's convention a job has one core unless it asks for more."""
    asked = re.findall(r" --num[-_]threads (\d+)", " ".join(launcher))
    return int(asked[-1]) if asked else 1


@contextmanager
def _plain_path(folder: Path) -> Iterator[Path]:
    """Return the folder, or else a link to it in the working directory, which jobs share."""
    if not _NOT_PLAIN.search(str(folder)):
        yield folder
        return
    link = Path(f".kaldi-py-{folder.name}")
    link.symlink_to(folder)
    try:
        yield link
    finally:
        link.unlink()
