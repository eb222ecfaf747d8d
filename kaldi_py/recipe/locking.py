"""One writer at a time in a directory."""

from __future__ import annotations

import fcntl
import os
import sys

from kaldi_py.errors import KaldiPyError

_LOCK = ".kaldi-py-lock"


class DirectoryLock:
    """A lock file that exists only while it is held, or after a kill.

    NFS locks only files that are open for writing, so the directory itself would not do. With
    `create` the directory is made, and is removed again if it stays empty.
    """

    def __init__(self, directory: str, create: bool = False) -> None:
        self._directory, self._create = directory, create
        self._path = f"{directory}/{_LOCK}"
        self._made: list[str] = []
        self._descriptor = -1
        self.is_exclusive = False

    def _open(self) -> None:
        folder = os.path.abspath(self._directory)
        while self._create and not os.path.lexists(folder):
            self._made.append(folder)
            folder = os.path.dirname(folder)
        try:
            if self._made:
                os.makedirs(self._directory, exist_ok=True)
            self._descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)
        except OSError as error:
            raise KaldiPyError(f"{self._directory}: cannot write there: {error.strerror}") from None

    def acquire(self) -> None:
        while not self.is_exclusive:
            self._open()
            try:
                fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if sys.stderr.isatty():
                    print(f"Waiting for another run in {self._directory}", file=sys.stderr)
                fcntl.flock(self._descriptor, fcntl.LOCK_EX)
            except OSError:
                return  # Some cluster file systems have no locks.
            # The run before us unlinks its file, and a third may have made another since.
            self.is_exclusive = os.path.exists(self._path) and os.path.samestat(
                os.fstat(self._descriptor), os.stat(self._path)
            )
            if not self.is_exclusive:
                os.close(self._descriptor)

    def release(self) -> None:
        try:
            os.unlink(self._path)
            for folder in self._made:
                os.rmdir(folder)
        except OSError:
            pass  # The folder has content.
        finally:
            os.close(self._descriptor)
