"""Single files that a user names as output. A slip in the name must not destroy another file."""

from __future__ import annotations

import os
import re

from kaldi_py.errors import KaldiPyError
from kaldi_py.recipe.record import fingerprint
from kaldi_py.table.outputs import Output

_MARK = "user.kaldi_py.made"
_HEAD_BYTES = 4096


class OutputKind:
    """A format that we write. `start` is a pattern for its first 4 KB, inflated if need be.

    A `signed` format's pattern matches no other program's files, as with a page that names its
    generator. A reference looks just like a transcript, so a file of any other format gets its
    fingerprint as an extended attribute, and is replaced only while that holds.
    """

    def __init__(self, description: str, start: bytes, signed: bool = False) -> None:
        self.description, self.start, self.signed = description, start, signed


def _head(path: str) -> bytes:
    from isal import igzip

    try:
        with igzip.open(path) if path.endswith(".gz") else open(path, "rb") as file:
            return file.read(_HEAD_BYTES)
    except igzip.BadGzipFile, EOFError:
        return b"\0"


def _lacks_our_mark(path: str) -> bool:
    """Where the file system keeps no marks, only the files of a data directory are known."""
    import errno

    try:
        return os.getxattr(path, _MARK).decode() != fingerprint(path)
    except (OSError, AttributeError) as error:
        if isinstance(error, OSError) and error.errno == errno.ENODATA:
            return True
    beside = (os.path.join(os.path.dirname(path), name) for name in ("utt2spk", "wav.scp"))
    return any(map(os.path.exists, beside))


def mark_output(path: str) -> None:
    """Let `check_output` know a finished file of an unsigned format as ours."""
    try:
        os.setxattr(path, _MARK, str(fingerprint(path)).encode())
    except OSError, AttributeError:
        pass  # The file system keeps no marks.


def check_output(path: str, kind: OutputKind) -> None:
    """Refuse a path that cannot be written, or whose file is not an earlier output of this kind.

    Call it before long work. `-` is standard output.
    """
    if path == "-":
        return
    if os.path.isdir(path):
        raise KaldiPyError(f"{path} is a directory; name a file")
    if not os.path.isdir(os.path.dirname(path) or "."):
        raise KaldiPyError(f"{path}: cannot write: there is no such directory")
    if not os.path.isfile(path) or path.startswith(("/dev/std", "/dev/fd/", "/proc/")):
        return
    if not os.path.getsize(path):
        return
    if not re.match(kind.start, _head(path), re.DOTALL) or (
        not kind.signed and _lacks_our_mark(path)
    ):
        raise KaldiPyError(
            f"{path} exists and is not {kind.description} as kaldi_py wrote it; "
            "name another file, or remove it first"
        )


class GuardedOutput(Output):
    """An `Output` to a file that passes `check_output`, or with `-` to standard output."""

    def __init__(self, path: str, kind: OutputKind, inputs: tuple[str, ...] = ()) -> None:
        """`inputs` names what was read, where that could be of the output's own kind."""
        check_output(path, kind)
        if os.path.isfile(path) and any(
            os.path.exists(name) and os.path.samefile(name, path) for name in inputs
        ):
            raise KaldiPyError(f"{path} is an input, so it cannot be the output")
        self._needs_mark = not kind.signed
        super().__init__(path, literal=path != "-")

    def before_rename(self, draft: str) -> None:
        if self._needs_mark:
            mark_output(draft)


def write_output(
    path: str, content: bytes | str, kind: OutputKind, inputs: tuple[str, ...] = ()
) -> None:
    with GuardedOutput(path, kind, inputs) as output:
        output.write(content)
