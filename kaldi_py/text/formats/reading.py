"""Text files as clean lines, and the tables of replacements that users write."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError
from kaldi_py.table.inputs import input_label, open_file, open_input
from kaldi_py.table.text import clean_lines, clean_spaces, is_utf8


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


def read_replacements(path: str, encoding: str | None = None) -> list[tuple[str, str]]:
    """Lines of `old new`, or of `old words<TAB>new words`."""
    text = read_utf8(path, encoding)
    if not is_utf8(text):
        raise KaldiPyError(f"{path}: the text is not UTF-8; name its encoding with --encoding")
    table = []
    for number, line in enumerate(text.decode().split("\n"), 1):
        fields = [f.strip() for f in line.split("\t")] if "\t" in line else line.split()
        if line.strip():
            if not fields[0] or len(fields) < 2 or any(fields[2:]):
                raise KaldiPyError(
                    f"{path}: line {number}: expected the old text, a tab, and the new text"
                )
            table.append((fields[0], fields[1]))
    if not table:
        raise KaldiPyError(f"{path}: the replacement table is empty")
    return table
