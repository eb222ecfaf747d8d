"""Messages on stderr, in the shape that Kaldi's scripts parse."""

from __future__ import annotations

import posix

from kaldi_py import __version__

_BATCH_LINES = 256

_program = "kaldi-py"
_verbosity = 0
_batched = False
_pending: list[str] = []


def start(program: str, verbosity: int = 0) -> None:
    """Name the running tool. Its routine lines are then batched until `flush`."""
    global _program, _verbosity, _batched
    _program, _verbosity, _batched = program, verbosity, True


def write(text: str) -> None:
    _pending.append(text)
    if not _batched or len(_pending) >= _BATCH_LINES:
        flush()


def flush() -> None:
    lines = _pending[:]
    del _pending[: len(lines)]
    data = "".join(lines).encode(errors="surrogateescape")
    while data:
        data = data[posix.write(2, data) :]


def _line(level: str, message: str, place: str = "") -> None:
    write(f"{level} ({_program}[kaldi_py-{__version__}]:main(){place}) {message}\n")


def info(message: str, place: str = "") -> None:
    _line("LOG", message, place)


def verbose(level: int, message: str) -> None:
    if level <= _verbosity:
        _line(f"VLOG[{level}]", message)


def warn(message: str) -> None:
    _line("WARNING", message)
    flush()


def error(message: str) -> None:
    _line("ERROR", message)
    flush()
