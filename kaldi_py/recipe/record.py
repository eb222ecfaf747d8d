"""The record of what we wrote into a directory, and of what it was made from."""

from __future__ import annotations

import _json
import os

from isal.isal_zlib import crc32

from kaldi_py.errors import KaldiPyError
from kaldi_py.native.source import reset_vector_unit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

RECORD = "kaldi_py.json"
VERSION = 1
# The step that wrote a decode's lattices. All its other steps are made from these.
LATTICES = "lattices"
_UNVERSIONED_RECORD = "second_pass.json"
_BLOCK = 1 << 20
_GZIP_MAGIC = b"\x1f\x8b"


def _crc32(content: bytes, start: int = 0) -> int:
    checksum = crc32(content, start)
    reset_vector_unit()
    return checksum


def fingerprint_of(content: bytes) -> str:
    """The fingerprint that a file with this content would have, unless it is gzip."""
    return f"{len(content)}:{_crc32(content):08x}"


def fingerprint(path: str) -> str | None:
    """A file's size and checksum, which copying keeps. None if there is no such regular file.

    A gzip file ends in its content's checksum and size, so the rest need not be read.
    """
    if not os.path.isfile(path):
        return None
    with open(path, "rb", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        if size > 8 and os.pread(file.fileno(), 2, 0) == _GZIP_MAGIC:
            return f"{size}:{os.pread(file.fileno(), 8, size - 8).hex()}"
        checksum = 0
        while block := file.read(_BLOCK):
            checksum = _crc32(block, checksum)
    return f"{size}:{checksum:08x}"


def fingerprints(paths: Iterable[str]) -> dict[str, str | None]:
    """By the last part of each name, as for a decode's lattice files."""
    return {os.path.basename(path): fingerprint(path) for path in paths}


class Step:
    """What one command wrote into a directory. All its fields are plain JSON values.

    `settings` is what the command was told or has tuned, and `outcome` what it found. `inputs`
    has fingerprints of what it read, `places` says where that was, and `files` has a fingerprint
    of each file that it made. A step is not `finished` if a kill came while its files were being
    moved into place; those are then ours to replace, but no result.
    """

    def __init__(self, directory: str, command: str) -> None:
        self._directory = os.path.abspath(directory)
        self.command = command
        self.finished = True
        self.settings: dict[str, Any] = {}
        self.outcome: dict[str, Any] = {}
        self.inputs: dict[str, Any] = {}
        self.places: dict[str, list[str]] = {}
        self.files: dict[str, str | None] = {}

    def note_place(self, role: str, path: str) -> None:
        """`DecodeDir` goes by the roles "words", "model", "text" and "local"."""
        path = os.path.abspath(path)
        self.places[role] = [os.path.relpath(path, self._directory), path]

    def place(self, role: str) -> str | None:
        """Where an input is now: in a copied recipe, the copy's. None if it is gone."""
        paths = (os.path.join(self._directory, path) for path in self.places.get(role, ()))
        found = next(filter(os.path.exists, map(os.path.normpath, paths)), None)
        return found and min(found, os.path.relpath(found), key=len)

    def made(self, name: str) -> bool:
        """Whether a file of the directory is still as this step left it."""
        if name not in self.files:
            return False
        found = fingerprint(f"{self._directory}/{name}")
        return found is not None and self.files[name] in (found, None)

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name[0] != "_"}

    @classmethod
    def from_json(cls, directory: str, stored: dict[str, Any]) -> Step:
        step = cls(directory, "")
        for name, default in step.as_json().items():
            if type(stored[name]) is not type(default):
                raise TypeError(name)
            setattr(step, name, stored[name])
        # A record may come with someone else's directory, and its files may get deleted.
        if any(os.path.isabs(name) or ".." in name.split("/") for name in step.files):
            raise ValueError("a file outside the directory")
        return step


def record_text(steps: dict[str, Step]) -> str:
    """What `json.dumps` would give, from its encoder alone: importing json takes 10 ms."""
    stored = {"version": VERSION, "steps": {name: step.as_json() for name, step in steps.items()}}
    strings = _json.encode_basestring_ascii
    encode = _json.make_encoder(None, _refuse, strings, None, ": ", ", ", False, False, False)
    return "".join(encode(stored, 0)) + "\n"


def _refuse(value: object) -> None:
    raise TypeError(f"a record cannot hold {value!r}")


def read_record(directory: str) -> dict[str, Step]:
    """A directory's steps by name, the latest last. There are none if we wrote nothing there."""
    paths = (f"{directory}/{name}" for name in (RECORD, _UNVERSIONED_RECORD))
    if not (path := next(filter(os.path.exists, paths), None)):
        return {}
    import json

    try:
        with open(path, encoding="utf-8", errors="surrogateescape") as file:
            stored = json.load(file)
        if path.endswith(_UNVERSIONED_RECORD):
            return {LATTICES: _migrated(directory, stored)}
        if stored["version"] > VERSION:
            raise KaldiPyError(f"{path}: a later release wrote it; upgrade kaldi_py")
        return {name: Step.from_json(directory, step) for name, step in stored["steps"].items()}
    except ValueError, TypeError, KeyError, AttributeError, RecursionError:
        raise KaldiPyError(f"{path}: the record is damaged; remove it and run again") from None


def _migrated(directory: str, stored: dict[str, Any]) -> Step:
    """The step of a `second_pass.json`, whose content becomes the settings.

    It lists no files, so those that came with it are told by their names.
    """
    step = Step(directory, "combine" if "decodes" in stored else "rescore")
    step.settings = dict(stored)
    names = [_UNVERSIONED_RECORD]
    if step.command == "rescore":
        names += [name for name in os.listdir(directory) if is_job_lattices(name)]
        names += ["num_jobs", "words.txt"]
    found = {name: fingerprint(f"{directory}/{name}") for name in names}
    step.files = {name: mark for name, mark in found.items() if mark}
    return step


def is_job_lattices(name: str) -> bool:
    """Whether a file is named like the lattices of one job: `lat.7.gz`."""
    return name.startswith("lat.") and name.endswith(".gz") and name[4:-3].isdecimal()
