"""Opens what Kaldi calls a wxfilename: `-`, `|command` or a file."""

from __future__ import annotations

import _io
import _thread
import posix
import stat

from kaldi_py.errors import StreamError, blocks_with_drafts
from kaldi_py.native.sink import Sink
from kaldi_py.native.source import reset_vector_unit
from kaldi_py.table.inputs import files_read, idle_actions, split_offset
from kaldi_py.table.specifier import is_specifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kaldi_py.table.shell import Command

FLUSH_BYTES = 1 << 17


def _final_path(name: str) -> str:
    """The absolute path of the file to replace: a link stays, and its target changes."""
    try:
        posix.readlink(name)
    except OSError:
        return name if name.startswith("/") else f"{posix.getcwd()}/{name}"
    from os.path import realpath

    return realpath(name)


class Output:
    """Fill `sink` and call `end_entry`, or call `write`.

    A regular file takes its name only on a clean close, so a failed run leaves the earlier file
    whole, even if that was the input. With `in_place` it grows under its own name instead.
    With `literal` the name is a path whatever it looks like. `*.gz` is deflated.
    """

    def __init__(self, name: str, in_place: bool = False, literal: bool = False) -> None:
        self.name = name
        self.sink = Sink()
        self._flushed = 0
        self._command: Command | None = None
        self._rename: tuple[str, str] | None = None
        self._deflater: Any = None
        self._is_stdout = not literal and name in ("", "-")
        if self._is_stdout:
            self.name = "standard output"
            self._file = _io.FileIO(1, "w", closefd=False)
        elif not literal and name.startswith("|"):
            from kaldi_py.table import shell

            self._command = shell.Command(name[1:], "w")
            self._file = self._command.pipe
        elif not literal and (
            name != name.strip() or name.endswith("|") or split_offset(name)[1] is not None
        ):
            raise StreamError(f"'{name}' is not a valid name for an output")
        elif not literal and is_specifier(name):
            raise StreamError(f"this output goes to a file name such as 1.txt or -, not to {name}")
        else:
            try:
                self._file = self._open_file(in_place)
            except OSError as error:
                raise self._failure(error) from None
            if name.endswith(".gz"):
                from kaldi_py.table.gzip_stream import new_deflater

                self._deflater = new_deflater()
        self._idle_actions = idle_actions.setdefault(_thread.get_ident(), [])
        if not self._rename:
            self._idle_actions.append(self.flush)

    def _open_file(self, in_place: bool) -> _io.FileIO:
        old = posix.stat(self.name) if posix.access(self.name, posix.F_OK) else None
        is_descriptor = self.name.startswith(("/dev/std", "/dev/fd/", "/proc/"))
        if is_descriptor or (old and not stat.S_ISREG(old.st_mode)):
            return _io.FileIO(self.name, "a")
        if in_place and not (old and (old.st_dev, old.st_ino) in files_read):
            return _io.FileIO(self.name, "w")
        path = _final_path(self.name)
        if old and not posix.access(path, posix.W_OK):
            raise PermissionError(13, "Permission denied")
        draft = f"{path.rpartition('/')[0]}/.kaldi-py-{posix.urandom(6).hex()}.part"
        file = _io.FileIO(draft, "x")
        self._rename = (draft, path)
        blocks_with_drafts.add(self)
        if old:
            posix.chmod(draft, stat.S_IMODE(old.st_mode))
        return file

    def _failure(self, error: OSError) -> StreamError:
        return StreamError(f"{self.name}: cannot write: {error.strerror}")

    def _send(self, data: bytes | memoryview) -> None:
        rest = memoryview(data)
        try:
            while rest:
                rest = rest[posix.write(self._file.fileno(), rest) :]
        except OSError as error:
            if self._is_stdout and isinstance(error, BrokenPipeError):
                raise
            if self._command:
                self._command.close()
            raise self._failure(error) from None

    def _send_content(self, data: memoryview) -> None:
        self._flushed += len(data)
        self._send(self._deflater.compress(data) if self._deflater else data)
        reset_vector_unit()

    def tell(self) -> int:
        return self._flushed + self.sink.size

    def flush(self) -> None:
        self.sink.drain(self._send_content)

    def end_entry(self) -> None:
        if self.sink.size >= FLUSH_BYTES:
            self.flush()

    def write(self, content: bytes | str) -> None:
        if isinstance(content, str):
            self.sink.write_text(content)
        elif len(content) >= FLUSH_BYTES:
            self.flush()
            self._send_content(memoryview(content))
        else:
            self.sink.write(content)
        self.end_entry()

    def before_rename(self, draft: str) -> None:
        """Let a subclass do more to the finished file before it takes its name."""

    def close(self, keep: bool = True) -> None:
        """Finish. Without `keep` a file is abandoned, and a pipe gets the whole entries so far."""
        if self.flush in self._idle_actions:
            self._idle_actions.remove(self.flush)
        blocks_with_drafts.discard(self)
        if self._file.closed:
            return
        try:
            if keep or not self._rename:
                self.flush()
            if keep and self._deflater:
                self._send(self._deflater.flush())
            if self._command:
                self._command.close()
            self._file.close()
            if keep and self._rename:
                self.before_rename(self._rename[0])
                posix.replace(*self._rename)
                self._rename = None
        except (OSError, StreamError) as error:
            if keep and isinstance(error, (BrokenPipeError, StreamError)):
                raise
            if keep and isinstance(error, OSError):
                raise self._failure(error) from None
        finally:
            self._file.close()
            if self._rename:
                posix.unlink(self._rename[0])

    def __enter__(self) -> Output:
        return self

    def __exit__(self, error_type: object, *details: object) -> None:
        self.close(keep=error_type is None)


def write_file(path: str, content: bytes | str) -> None:
    """Replace a file in one step."""
    with Output(path, literal=True) as output:
        output.write(content)


def key_file_name(key: str, suffix: str) -> str:
    """Return a file name for an id that cannot lead out of its directory."""
    return f"{key.replace('%', '%25').replace('/', '%2F')}.{suffix}"


def print_text(content: bytes | str) -> None:
    """Write to standard output, byte for byte whatever the locale."""
    with Output("-") as output:
        output.write(content)
