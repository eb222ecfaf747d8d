"""Text files as clean lines."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError
from kaldi_py.table.inputs import input_label, open_file, open_input
from kaldi_py.table.text import clean_lines, clean_spaces


class OneSided(KaldiPyError):
    """A file that was given alone does not hold both the references and the hypotheses."""


def read_utf8(path: str, encoding: str | None = None) -> bytes:
    """Clean lines of a file, or of standard input for `-`. With no encoding, any bytes pass."""
    with open_input(path) if path == "-" else open_file(path) as source:
        return as_utf8(source.read_all(), input_label(path), encoding)


def as_utf8(data: bytes, name: str, encoding: str | None) -> bytes:
    try:
        data = data.decode(encoding).encode() if encoding else data
    except LookupError:
        raise KaldiPyError(f"'{encoding}' is not a known text encoding") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise KaldiPyError(f"{name}: line {line}: the text is not {encoding}") from None
    return clean_spaces(clean_lines(data, name))
