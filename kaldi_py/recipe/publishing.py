"""The one way to write results into a directory: all together, on record, and over nothing
that is not ours."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import errno
import os

from kaldi_py.errors import KaldiPyError, blocks_with_drafts
from kaldi_py.recipe.locking import DirectoryLock
from kaldi_py.recipe.record import (
    LATTICES,
    RECORD,
    Step,
    fingerprint,
    fingerprint_of,
    read_record,
    record_text,
)
from kaldi_py.recipe.result_files import MEASURES, RESULTS, best_name, figure_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_DRAFTS = ".kaldi-py-drafts-"
_STOP_SIGNALS = {_signal.SIGINT, _signal.SIGTERM, _signal.SIGHUP}
# Kaldi's scripts start from these, so they go first and come back last.
_KEYSTONES = ("lat.1.gz", *map(best_name, MEASURES))


class StepFiles:
    """The files of one step, by their names within the directory. Fill in `step` too.

    They replace the files of the `earlier` step of the same name: those that are neither written
    again nor kept are deleted, unless someone has changed them.
    """

    def __init__(self, publication: Publication, name: str, command: str, overwrite: bool) -> None:
        self._publication, self._overwrite = publication, overwrite
        self.directory = publication.directory
        self.step = Step(self.directory, command)
        self.earlier = publication.record.get(name)
        self.drafts: dict[str, str] = {}
        self.removed: set[str] = set()

    def claim(self, names: Iterable[str]) -> None:
        """Refuse now, before any work, if one of these files exists and is not ours to replace."""
        for name in () if self._overwrite else names:
            path = f"{self.directory}/{name}"
            if os.path.lexists(path) and not (self.earlier and self.earlier.made(name)):
                raise KaldiPyError(
                    f"{path} exists, and is not as kaldi-py {self.step.command} left it; "
                    "name a new directory"
                )

    def draft(self, name: str) -> str:
        """The path at which to write a file. Drafts lie in one folder, under their own names."""
        if name not in self.drafts:
            self.claim([name])
            flat = name.replace("%", "%25").replace("/", "%2F")
            self.drafts[name] = f"{self._publication.drafts}/{flat}"
        self.step.files[name] = None
        return self.drafts[name]

    def write(self, name: str, content: bytes | str) -> None:
        if isinstance(content, str):
            content = content.encode(errors="surrogateescape")
        try:
            with open(self.draft(name), "wb", buffering=1 << 12) as file:
                file.write(content)
        except OSError as error:
            raise KaldiPyError(f"{self.directory}/{name}: cannot write: {error.strerror}") from None
        if not name.endswith(".gz"):
            self.step.files[name] = fingerprint_of(content)

    def remove(self, name: str) -> None:
        """Delete a file that Kaldi's own script would delete or overwrite."""
        self.removed.add(name)

    def keep(self, names: Iterable[str]) -> None:
        """Take over files of the earlier step, which still hold."""
        for name in names:
            if self.earlier and name in self.earlier.files:
                self.step.files.setdefault(name, self.earlier.files[name])


class Publication:
    """A `with` block that holds the directory's lock, and commits if it is left cleanly.

    Until then nothing in the directory changes. A kill during the commit leaves the steps marked
    as unfinished, which readers refuse and a rerun replaces. The lock is not re-entrant.
    """

    def __init__(self, directory: str, create: bool = False) -> None:
        self.directory = directory
        self.drafts = f"{directory}/{_DRAFTS}{os.urandom(6).hex()}"
        self.record: dict[str, Step] = {}
        self._lock = DirectoryLock(directory, create)
        self._steps: dict[str, StepFiles] = {}
        self._set_aside: list[str] = []

    def __enter__(self) -> Publication:
        self._lock.acquire()
        blocks_with_drafts.add(self)
        try:
            for name in os.listdir(self.directory) if self._lock.is_exclusive else ():
                if name.startswith(_DRAFTS):
                    _remove_folder(f"{self.directory}/{name}")  # A killed run left it.
            self.record = read_record(self.directory)
            os.mkdir(self.drafts)
        except BaseException:
            self.__exit__(BaseException)
            raise
        return self

    def step(self, name: str, command: str, overwrite: bool = False) -> StepFiles:
        """Begin a step. `overwrite` is for files that Kaldi's own script would overwrite.

        New `LATTICES` outdate the directory's other steps and its `wer_*` files, which go too.
        """
        self._steps[name] = StepFiles(self, name, command, overwrite)
        return self._steps[name]

    @property
    def has_new_lattices(self) -> bool:
        return LATTICES in self._steps

    def is_ours(self, name: str) -> bool:
        return any(step.made(name) for step in self.record.values())

    def set_aside(self, names: Iterable[str]) -> None:
        """Move outdated results into a new folder `superseded`, where no script takes them."""
        self._set_aside += names

    def _outdated_steps(self) -> dict[str, Step]:
        everything = self.has_new_lattices
        return {name: s for name, s in self.record.items() if everything or name in self._steps}

    def _moves_aside(self) -> dict[str, str]:
        names = self._set_aside
        for measure in MEASURES if self.has_new_lattices else ():
            names += [n for n in figure_files(self.directory, measure) if not self.is_ours(n)]
        folder, number = f"{RESULTS}/superseded", 1
        while names and os.path.lexists(f"{self.directory}/{folder}"):
            number += 1
            folder = f"{RESULTS}/superseded/{number}"
        return {name: f"{folder}/{name.removeprefix(RESULTS + '/')}" for name in names}

    def _commit(self) -> None:
        root, outdated, aside = self.directory, self._outdated_steps(), self._moves_aside()
        steps = {name: files.step for name, files in self._steps.items()}
        drafts = {n: path for files in self._steps.values() for n, path in files.drafts.items()}
        for files in self._steps.values():
            files.claim(files.drafts)
            for name, path in files.drafts.items():
                files.step.files[name] = files.step.files[name] or fingerprint(path)
            files.step.files = dict(sorted(files.step.files.items()))  # Threads wrote them.
            for name in (aside.keys() | files.removed) - files.drafts.keys():
                files.step.files.pop(name, None)
        wanted = {name for step in steps.values() for name in step.files}
        removed = {n for s in outdated.values() for n in s.files if n not in wanted and s.made(n)}
        removed |= {n for files in self._steps.values() for n in files.removed if n not in drafts}
        removed |= {name for name in _KEYSTONES if name in drafts}
        _prepare_targets(root, [*drafts, *aside.values()])
        kept = {name: step for name, step in self.record.items() if name not in outdated}
        mask = _signal.pthread_sigmask(_signal.SIG_BLOCK, _STOP_SIGNALS)
        try:
            self._write_record(kept | _unfinished(root, outdated, steps))
            for name, new_name in aside.items():
                _move(f"{root}/{name}", f"{root}/{new_name}")
            for name in sorted(removed - aside.keys(), key=lambda name: name not in _KEYSTONES):
                if os.path.lexists(f"{root}/{name}"):
                    os.unlink(f"{root}/{name}")
            for name in sorted(drafts, key=lambda name: name in _KEYSTONES):
                _move(drafts[name], f"{root}/{name}")
            self._write_record(kept | steps)
        finally:
            _signal.pthread_sigmask(_signal.SIG_SETMASK, mask)
        _remove_emptied(root, removed)

    def _write_record(self, steps: dict[str, Step]) -> None:
        with open(f"{self.drafts}/{RECORD}", "w", encoding="ascii") as file:
            file.write(record_text(steps))
        os.replace(file.name, f"{self.directory}/{RECORD}")

    def __exit__(self, error_type: object, *details: object) -> None:
        blocks_with_drafts.discard(self)
        try:
            if error_type is None and self._steps:
                self._commit()
        finally:
            if os.path.isdir(self.drafts):
                _remove_folder(self.drafts)
            self._lock.release()


def _unfinished(root: str, old: dict[str, Step], new: dict[str, Step]) -> dict[str, Step]:
    """Steps that own both the old files and the new ones, whichever a kill leaves."""
    steps = {}
    for name, step in (old | new).items():
        steps[name] = Step.from_json(root, step.as_json())
        steps[name].finished = False
        if name in new:
            steps[name].files = (old[name].files if name in old else {}) | dict.fromkeys(step.files)
    return steps


def _prepare_targets(root: str, names: list[str]) -> None:
    """Find what would stop the commit half-way, before it starts."""
    for name in names:
        if os.path.isdir(f"{root}/{name}"):
            raise KaldiPyError(f"{root}/{name}: cannot write: it is a directory")
    for folder in {os.path.dirname(name) for name in names}:
        os.makedirs(f"{root}/{folder}", exist_ok=True)
        if not os.access(f"{root}/{folder}", os.W_OK):
            raise KaldiPyError(f"{root}/{folder}: cannot write there: Permission denied")


def _move(source: str, target: str) -> None:
    try:
        os.replace(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        import shutil

        # The target's folder is a link to another file system.
        copy = shutil.copyfile(source, f"{os.path.dirname(target)}/{_DRAFTS}copy")
        os.replace(copy, target)
        os.unlink(source)


def _remove_emptied(root: str, removed: Iterable[str]) -> None:
    folders = {name[:end] for name in removed for end, char in enumerate(name) if char == "/"}
    for folder in sorted(folders, reverse=True):
        path = f"{root}/{folder}"
        if os.path.isdir(path) and not os.path.islink(path) and not os.listdir(path):
            os.rmdir(path)


def _remove_folder(path: str) -> None:
    if os.listdir(path):
        import shutil

        shutil.rmtree(path)
    else:
        os.rmdir(path)
