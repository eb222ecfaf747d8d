"""Opens what Kaldi calls an rxfilename: `-`, `command|`, `file:offset` or a file."""

from __future__ import annotations

import _io
import _thread
import posix
import stat

from kaldi_py.errors import StreamError, printable
from kaldi_py.native.source import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from os import stat_result

    from kaldi_py.table.shell import Command

# What each thread does before it waits on a pipe: pass on the output that it has ready.
idle_actions: dict[int, list[Callable[[], None]]] = {}
# Device and inode of every file read, so that no output is written in place over one.
files_read: set[tuple[int, int]] = set()

# Below this size a thread costs more than it saves.
_READ_AHEAD_BYTES = 200_000


class _Pipe:
    """Standard input or a command's output. A failed command is an error at its end."""

    def __init__(self, file: _io.FileIO, command: Command | None = None) -> None:
        import select

        from kaldi_py.table.shell import widen_pipe

        self._file, self._command = file, command
        self._poll = select.poll()
        self._poll.register(file, select.POLLIN)
        widen_pipe(file.fileno())

    def readinto(self, room: memoryview) -> int:
        if not self._poll.poll(0):
            for action in idle_actions.get(_thread.get_ident(), ()):
                action()
            self._poll.poll()
        count = self._file.readinto(room)
        if not count and self._command:
            self._command.close()
        return count

    def close(self) -> None:
        if self._command:
            self._command.close(check=False)
        self._file.close()


class _Inflated:
    """The content of gzip files, one after another."""

    def __init__(self, paths: list[str], read_ahead: bool) -> None:
        from kaldi_py.native import parallel
        from kaldi_py.table.gzip_stream import inflate

        self._pieces: Iterator[bytes] = (piece for path in paths for piece in inflate(path))
        large = sum(posix.stat(path).st_size for path in paths) > _READ_AHEAD_BYTES
        if read_ahead and large and parallel.usable_cores() > 1:
            self._pieces = parallel.read_ahead(self._pieces)
        self._rest = memoryview(b"")

    def readinto(self, room: memoryview) -> int:
        rest = self._rest or memoryview(next(self._pieces, b""))
        count = min(len(room), len(rest))
        room[:count] = rest[:count]
        self._rest = rest[count:]
        return count

    def close(self) -> None:
        self._pieces = iter(())


def split_offset(name: str) -> tuple[str, int | None]:
    path, colon, digits = name.rpartition(":")
    if colon and digits.isascii() and digits.isdigit() and len(digits) < 19:
        return path, int(digits)
    return name, None


def input_label(name: str) -> str:
    """Return how messages refer to an input."""
    return "standard input" if name in ("", "-") else printable(name, 1000)


def _note_read(status: stat_result) -> None:
    files_read.add((status.st_dev, status.st_ino))


def _open_descriptor(file: _io.FileIO, name: str) -> Source:
    status = posix.fstat(file.fileno())
    _note_read(status)
    return Source(file if stat.S_ISREG(status.st_mode) else _Pipe(file), input_label(name))


def open_file(path: str, offset: int | None = None, read_ahead: bool = True) -> Source:
    """Open a file by its literal path, which never reaches a shell. `*.gz` is inflated."""
    try:
        file = _io.FileIO(path)
        if offset is not None:
            file.seek(offset)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise StreamError(f"{input_label(path)}: cannot read the file: {cause}") from None
    source = _open_descriptor(file, path)
    # Kaldi writes a plain archive whatever the name, and that must stay readable.
    if offset is None and path.endswith(".gz") and file.seekable() and source.peek() in (0x1F, -1):
        file.close()
        return Source(_Inflated([path], read_ahead), source.name)
    return source


def open_input(name: str, in_process: bool = True) -> Source:
    """Open an rxfilename. With `in_process`, a plain `gunzip -c FILES|` runs no gunzip."""
    if name in ("", "-"):
        return _open_descriptor(_io.FileIO(0, closefd=False), name)
    if name.endswith("|"):
        from kaldi_py.table import shell

        if in_process and (paths := shell.gunzipped_files(name[:-1])):
            from kaldi_py.native.parallel import is_crowded

            for path in paths:
                _note_read(posix.stat(path))
            return Source(_Inflated(paths, read_ahead=not is_crowded()), input_label(name))
        command = shell.Command(name[:-1], "r")
        return Source(_Pipe(command.pipe, command), input_label(name))
    if name != name.strip() or name.startswith("|"):
        raise StreamError(f"'{input_label(name)}' is not a valid name for an input")
    return open_file(*split_offset(name))


def open_bytes(data: bytes, name: str) -> Source:
    return Source(_io.BytesIO(data), name)
