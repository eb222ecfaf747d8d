"""Text files as people save them, brought to the form that Kaldi expects."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError
from kaldi_py.table.inputs import open_file, open_input

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from kaldi_py.native.source import Source

_BOM = b"\xef\xbb\xbf"


def is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False


def clean_lines(data: bytes, name: str) -> bytes:
    """Drop a leading BOM, and end every line with a bare newline."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise KaldiPyError(f"{name}: the text is UTF-16; save it as UTF-8")
    if b"\0" in data:
        line = data.count(b"\n", 0, data.index(b"\0")) + 1
        raise KaldiPyError(f"{name}: line {line}: a NUL byte, so this is binary data or UTF-16")
    data = data.removeprefix(_BOM)
    if b"\r" in data:
        # A stray CR within a line is a space to Kaldi, unless the file has no other line ends.
        data = data.replace(b"\r\n", b"\n")
        if b"\n" not in data[:-1]:
            data = data.replace(b"\r", b"\n")
    return data if not data or data.endswith(b"\n") else data + b"\n"


def clean_spaces(data: bytes) -> bytes:
    """In UTF-8 text, make wide and no-break spaces plain, and drop the BOMs of joined files."""
    if 0xC2 not in data and 0xE3 not in data and 0xEF not in data:
        return data
    cleaned = data.replace(b"\n" + _BOM, b"\n")
    for space in "\u3000\u00a0":
        cleaned = cleaned.replace(space.encode(), b" ")
    # In other encodings these bytes are parts of characters.
    return cleaned if len(cleaned) != len(data) and is_utf8(data) else data


def read_text(source: Source) -> bytes:
    """Read all of a text input through `clean_lines`, and close the source."""
    with source:
        return clean_lines(source.read_all(), source.name)


def read_rows(name: str, literal: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and fields of each non-blank line of a path, or of an rxfilename."""
    yield from _rows(clean_spaces(read_text(open_file(name) if literal else open_input(name))))


def _rows(data: bytes) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(data.split(b"\n"), 1):
        if fields := line.split():
            yield number, b" ".join(fields).decode(errors="surrogateescape").split(" ")


def read_mapping(path: str) -> dict[str, str]:
    """Read a two-column file such as utt2spk."""
    data = clean_spaces(read_text(open_file(path)))
    words = data.split()
    if len(words) % 2 == 0 and data == b"%b %b\n" * (len(words) // 2) % tuple(words):
        names = b" ".join(words).decode(errors="surrogateescape").split(" ")
        if 2 * len(tidy := dict(zip(names[::2], names[1::2], strict=False))) == len(words):
            return tidy  # As Kaldi's scripts write it, which needs no look at each line.
    mapping: dict[str, str] = {}
    for number, fields in _rows(data):
        if len(fields) != 2:
            raise KaldiPyError(f"{path}: line {number}: expected 2 fields, found {len(fields)}")
        if mapping.setdefault(fields[0], fields[1]) != fields[1]:
            raise KaldiPyError("it is listed twice").within(f"{path}: line {number}", fields[0])
    return mapping
