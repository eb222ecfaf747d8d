"""The tables of replacements that users write."""

from __future__ import annotations

import csv

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.table.text import is_utf8
from kaldi_py.text.formats.reading import read_utf8


def _fields(line: str, delimiter: str) -> list[str]:
    """A spreadsheet puts quotes around a cell, but a quotation mark may also be the text."""
    if delimiter not in line:
        return line.split()
    try:
        cells = next(csv.reader([line], delimiter=delimiter, strict=True, skipinitialspace=True))
    except csv.Error:
        cells = []
    return [cell.strip() for cell in (cells if len(cells) > 1 else line.split(delimiter))]


def read_replacements(path: str, encoding: str | None = None) -> list[tuple[str, str]]:
    """Read lines of `old new` or of `old words<TAB>new words`, or two columns of a CSV file."""
    text = read_utf8(path, encoding)
    if not is_utf8(text):
        advice = f"name its encoding with {option('encoding')}"
        raise KaldiPyError(f"{path}: the text is not UTF-8; {advice}")
    delimiter = "\t"
    if path.lower().endswith(".csv") and b"\t" not in text:
        delimiter = ";" if text.count(b";") > text.count(b",") else ","
    table = []
    for number, line in enumerate(text.decode().split("\n"), 1):
        fields = _fields(line, delimiter)
        if any(fields):
            if not fields[0] or len(fields) < 2 or any(fields[2:]):
                raise KaldiPyError(
                    f"{path}: line {number}: expected the old text, a tab, and the new text"
                )
            table.append((fields[0], fields[1]))
    if not table:
        raise KaldiPyError(f"{path}: the replacement table is empty")
    return table
