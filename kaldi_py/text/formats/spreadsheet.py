"""CSV and TSV, as spreadsheets and scripts save them."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.text.formats.fields import Wanted, are_cues, as_key, speaker_among
from kaldi_py.text.formats.ids import look_like_ids
from kaldi_py.text.segments import Segment

_DELIMITERS = "\t,;|"
# So many lines may stand above the header, such as a title or Excel's `sep=;`.
_MOST_TITLE_LINES = 20

# The line where a row starts, and its cells.
Row = tuple[int, list[str]]


class Header(NamedTuple):
    line: int
    delimiter: str
    fields: list[str]


def find_header(text: str, wanted: Wanted) -> Header | None:
    """The first row that names a text field. One of a single cell may also be a title."""
    narrow = None
    for number, line in enumerate(islice(io.StringIO(text[:100_000]), _MOST_TITLE_LINES), 1):
        for delimiter in _DELIMITERS:
            fields = [cell.strip().strip('"').strip() for cell in line.split(delimiter)]
            if any(wanted.is_text(field) and not field.isdigit() for field in fields):
                header = Header(number, delimiter, fields)
                if sum(map(bool, fields)) > 1:
                    return header
                narrow = narrow or (header if number == 1 and delimiter != "\t" else None)
    return narrow


def parse_spreadsheet(text: str, wanted: Wanted) -> list[Segment]:
    header = find_header(text, wanted)
    first_line = text.lstrip().partition("\n")[0]
    # A row such as `u1,text` is no header.
    if header and not any(map(str.isdigit, header.fields[0])):
        rows = _rows(text, header.delimiter, header.line)
        fields = rows.pop(0)[1] if rows else []
        rows = [row for row in rows if row[1] != fields]
    else:
        rows = _rows(text, _first_delimiter(first_line), 1)
        if not rows:
            return []
        fields, wanted = _numbered_columns(rows, wanted)
    return _segments(rows, [field.strip() for field in fields], wanted)


def _first_delimiter(line: str) -> str:
    """Ids hold none, so with no header it is the one that comes first."""
    return "\t" if "\t" in line else next((c for c in line if c in _DELIMITERS), ",")


def _numbered_columns(rows: list[Row], wanted: Wanted) -> tuple[list[str], Wanted]:
    """With no header, the columns are an id and a text, or an id and both texts."""
    line, cells = rows[0]
    fields = [str(number) for number in range(1, len(cells) + 1)]
    firsts = [as_key(row[0]) for _, row in rows[:1000]]
    has_ids = len(cells) > 1 and b"%20" not in firsts[0] and look_like_ids(firsts)
    has_ids = has_ids and (look_like_ids(firsts[:1], weak=False) or firsts[0].isdigit())
    if wanted.text_field and wanted.text_field.isdigit():
        has_ids = has_ids and wanted.text_field != "1"
        return fields, wanted._replace(id_field=wanted.id_field or ("1" if has_ids else None))
    if has_ids and not wanted.text_field and len(cells) == 2 + wanted.alone:
        column = fields[1] if wanted.side == "reference" else fields[-1]
        return fields, wanted._replace(id_field="1", text_field=column)
    options = [option("ref_field"), option("hyp_field")] if wanted.alone else [option("text_field")]
    raise KaldiPyError(
        f"cannot tell which column of '{printable(', '.join(cells), 80)}' is the {wanted.side}; "
        f"give {' and '.join(options)} a name in the header, or a column's number if there is none"
    ).within(f"line {line}")


def _rows(text: str, delimiter: str, first_line: int) -> list[Row]:
    """Scripts write TSV with no quoting, so there a quotation mark may be part of the text."""
    lines = text.split("\n")[first_line - 1 :]
    if delimiter == "\t":
        try:
            rows = list(_quoted_rows(lines, delimiter, first_line))
            if not any("\t" in cell for _, cells in rows if '"' in text for cell in cells):
                return rows
        except KaldiPyError:
            pass
        numbered = enumerate(lines, first_line)
        return [(number, line.split("\t")) for number, line in numbered if line.strip()]
    return list(_quoted_rows(lines, delimiter, first_line))


def _quoted_rows(lines: list[str], delimiter: str, first_line: int) -> Iterator[Row]:
    # A whole recording's text may be one cell.
    csv.field_size_limit(max(csv.field_size_limit(), sum(map(len, lines)) + len(lines)))
    ended = (line.replace("\r", " ").rstrip(" ") + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = first_line
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        raise KaldiPyError(f"its quotation marks are wrong: {error}").within(
            f"line {line}"
        ) from None


def _segments(rows: list[Row], fields: list[str], wanted: Wanted) -> list[Segment]:
    text_column = fields.index(wanted.text_among(fields))
    id_field, speaker_field = wanted.id_among(fields), speaker_among(fields)
    id_column = fields.index(id_field) if id_field else None
    speaker_column = fields.index(speaker_field) if speaker_field else None
    width = max(column for column, field in enumerate(fields) if field) + 1
    others = [n for n in range(width) if n != text_column and not wanted.is_text(fields[n])]
    segments = []
    for line, cells in rows:
        if len(cells) < width or "".join(cells[width:]).strip():
            advice = "; a text that holds the separator needs quotes" if cells[width:] else ""
            cause = f"expected {width} cells, found {len(cells)}{advice}"
            raise KaldiPyError(cause).within(f"line {line}")
        key = b"" if id_column is None else as_key(cells[id_column])
        if id_field and not key:
            raise KaldiPyError(f"the row has no id in '{printable(id_field)}'").within(
                f"line {line}"
            )
        speaker = b"" if speaker_column is None else as_key(cells[speaker_column])
        text = cells[text_column].encode(errors="surrogateescape")
        segments.append(Segment(key, [text.replace(b"\n", b" ")], speaker=speaker, line=line))
        if not id_field:
            segments[-1].labels = tuple(ascii(cells[column]).encode() for column in others)
    if not id_field and are_cues(fields):
        return [Segment(b"", [word for cue in segments for word in cue.words])]
    return segments
