"""A job's part of the result: a folder that is named after all that went into it."""

from __future__ import annotations

import hashlib
import os
import pickle
import sys
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from kaldi_py import __version__
from kaldi_py.table.outputs import write_file

_VALUE, _CHECKSUM = "value", "checksum"


class Job(NamedTuple):
    """A call of a module's function. Its arguments and value are plain data.

    `inputs` are the files and directories that it reads, with its own lattice file first.
    A job that `writes_files` gets the folder for them as one more argument.
    """

    work: Callable[..., Any]
    arguments: tuple[Any, ...]
    inputs: Sequence[str]
    writes_files: bool = False


def _stamp(path: str) -> object:
    """Return a value that changes whenever the content may have, as the change time does."""
    if os.path.isdir(path):
        return [_stamp(str(file)) for file in sorted(Path(path).iterdir()) if file.is_file()]
    if not os.path.isfile(path):
        return None
    status = os.stat(path)
    return os.path.realpath(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def part_folder(job: Job, parent: Path, run: str) -> Path:
    """Name a part's folder. With an input that is no file, such as a pipe, it is `run`'s."""
    stamps = [_stamp(path) or run for path in job.inputs]
    program = (__version__, sys.executable, job.work.__module__, job.work.__qualname__)
    parent = parent.resolve()  # A value may hold the paths of the part's files.
    recipe = ascii((program, job.arguments, stamps, parent))
    return parent / hashlib.sha256(recipe.encode()).hexdigest()[:24]


def _checksum(folder: Path) -> bytes:
    files = sorted(file for file in folder.glob("[!.]*") if file.name != _CHECKSUM)
    return ascii([(file.name, zlib.crc32(file.read_bytes())) for file in files]).encode()


def make_part(job: Job, folder: Path) -> None:
    """Write a part. Its checksum comes last, and it does not count until then."""
    folder.mkdir(exist_ok=True)
    value = job.work(*job.arguments, *([str(folder)] if job.writes_files else []))
    write_file(str(folder / _VALUE), pickle.dumps(value))
    write_file(str(folder / _CHECKSUM), _checksum(folder))


def is_whole(folder: Path) -> bool:
    # NFS remembers that a name was missing, until its directory is listed.
    listed = folder.name in os.listdir(folder.parent) and _CHECKSUM in os.listdir(folder)
    return listed and _checksum(folder) == (folder / _CHECKSUM).read_bytes()


def read_part(folder: Path) -> Any:
    return pickle.loads((folder / _VALUE).read_bytes())
