"""NIST's STM references: `recording channel speaker start end [<labels>] words`."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.text.formats.trn import is_content
from kaldi_py.text.segments import Segment, format_words, parse_number, parse_words

_IGNORE_MARKS = (b"ignore_time_segment_in_scoring", b"ignoretimesegmentinscoring")


class SubsetLabel:
    """A `;; LABEL` or `;; CATEGORY` line, which declares a subset or starts a group of them."""

    __slots__ = ("description", "is_category", "key", "title")

    def __init__(self, is_category: bool, key: bytes, title: bytes, description: bytes) -> None:
        self.is_category = is_category
        self.key = key
        self.title = title
        self.description = description


def parse_stm(text: bytes, name: str) -> list[Segment]:
    """Read the segments in file order. A key is `recording-channel-start-end`, as written."""
    segments = []
    for number, line in enumerate(text.split(b"\n"), 1):
        if is_content(line.lstrip()):
            try:
                segments.append(_segment(line, number))
            except KaldiPyError as error:
                raise error.within(f"{name}: line {number}") from None
    return segments


def _segment(line: bytes, number: int) -> Segment:
    fields = line.split(None, 5)
    if len(fields) < 5:
        raise KaldiPyError(
            f"expected a recording, channel, speaker, start and end, found {len(fields)} fields"
        )
    recording, channel, speaker = fields[:3]
    start, end = parse_number(fields[3], "start time"), parse_number(fields[4], "end time")
    if end < start:
        raise KaldiPyError(f"the segment ends at {printable(fields[4])}, before it starts")
    text = fields[5] if len(fields) > 5 else b""
    labels: tuple[bytes, ...] = ()
    if text.startswith(b"<"):
        field = text.split(None, 1)[0]
        labels, text = tuple(field[1:].removesuffix(b">").split(b",")), text[len(field) :]
    key = b"-".join([recording, channel, fields[3], fields[4]])
    return Segment(key, parse_words(text), recording, channel, speaker, start, end, labels, number)


def is_ignored(segment: Segment) -> bool:
    """Tell whether the segment only marks a time whose hypothesis words are not scored."""
    text = format_words(segment.words).lower()
    return b"ignore" in text and any(mark in text for mark in _IGNORE_MARKS)


def parse_subset_labels(text: bytes) -> list[SubsetLabel]:
    """Read the declarations among the comments: `;; LABEL "key" "title" "description"`."""
    labels = []
    for line in text.split(b"\n") if b";;" in text else ():
        if line.startswith(b";;"):
            kind, *parts = line[2:].split(b'"')
            if kind.strip() in (b"LABEL", b"CATEGORY") and len(parts) >= 6:
                labels.append(SubsetLabel(b"CATEGORY" in kind, *parts[0:6:2]))
    return labels


def looks_like_stm(line: bytes) -> bool:
    """Tell whether a line has an STM's shape: a name in the third field, then two times."""
    fields = line.split(None, 5)
    try:
        return parse_number(fields[3], "start") <= parse_number(fields[4], "end")
    except IndexError, KaldiPyError:
        return False
