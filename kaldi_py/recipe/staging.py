"""Result files that replace the earlier ones together, and only once all of them are written."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import os

from kaldi_py.errors import KaldiPyError

_STOP_SIGNALS = {_signal.SIGINT, _signal.SIGTERM, _signal.SIGHUP}


class Staging:
    """Names are relative to the directory. Leaving the `with` block cleanly commits."""

    def __init__(self, directory: str) -> None:
        self.directory = directory
        self._folder = f"{directory}/.kaldi-py-{os.urandom(6).hex()}.part"
        self._drafts: dict[str, str] = {}
        self._moves: list[tuple[str, str | None]] = []

    def __enter__(self) -> Staging:
        try:
            os.mkdir(self._folder)
        except OSError as error:
            raise KaldiPyError(f"{self.directory}: cannot write there: {error.strerror}") from None
        return self

    def write(self, name: str, content: bytes | str) -> None:
        if isinstance(content, str):
            content = content.encode(errors="surrogateescape")
        draft = self._drafts.setdefault(name, f"{self._folder}/{len(self._drafts)}")
        try:
            with open(draft, "wb") as file:
                file.write(content)
        except OSError as error:
            raise KaldiPyError(f"{self.directory}/{name}: cannot write: {error.strerror}") from None

    def current_path(self, name: str) -> str:
        """Where to read a file: its draft, if this run wrote one."""
        return self._drafts.get(name, f"{self.directory}/{name}")

    def retire(self, name: str, new_name: str | None = None) -> None:
        """On commit, move an earlier file aside, or delete it. A draft of that name is kept."""
        if os.path.isfile(f"{self.directory}/{name}"):
            self._moves.append((name, new_name))

    def _commit(self) -> None:
        root = self.directory
        targets = [*self._drafts, *(new_name for _, new_name in self._moves if new_name)]
        for folder in {os.path.dirname(name) for name in targets}:
            os.makedirs(f"{root}/{folder}", exist_ok=True)
            if not os.access(f"{root}/{folder}", os.W_OK):
                raise KaldiPyError(f"{root}/{folder}: cannot write there: Permission denied")
        for name in targets:
            if os.path.isdir(f"{root}/{name}"):
                raise KaldiPyError(f"{root}/{name}: cannot write: it is a directory")
        mask = _signal.pthread_sigmask(_signal.SIG_BLOCK, _STOP_SIGNALS)
        try:
            for name, new_name in dict(self._moves).items():
                if new_name:
                    os.replace(f"{root}/{name}", f"{root}/{new_name}")
                else:
                    os.unlink(f"{root}/{name}")
            for name, draft in self._drafts.items():
                os.replace(draft, f"{root}/{name}")
        finally:
            _signal.pthread_sigmask(_signal.SIG_SETMASK, mask)

    def __exit__(self, error_type: object, *details: object) -> None:
        try:
            if error_type is None:
                self._commit()
        finally:
            for name in os.listdir(self._folder):
                os.unlink(f"{self._folder}/{name}")
            os.rmdir(self._folder)
