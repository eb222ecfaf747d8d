"""NIST's CTM hypotheses: `recording channel start duration word [confidence]`, a word a line."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.numbers import parse_double
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.text.formats.ctm import Field, Line
from cython.cimports.kaldi_py.text.timed_word import TimedWord, timed_word
from cython.cimports.libc.math import fabs, nearbyint, signbit
from cython.cimports.libc.string import memcmp

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.text.segments import NO_WORD, Alternatives, Segment, parse_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from kaldi_py.text.segments import Item

BEGIN, OR, END = b"<ALT_BEGIN>", b"<ALT>", b"<ALT_END>"
# After the confidence, NIST allows a type and a speaker.
MAX_FIELDS = cython.declare(cython.int, 8)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def split_line(
    cursor: cython.p_const_char, end: cython.p_const_char, line: cython.pointer[Line]
) -> cython.p_const_char:
    """Find the fields of the line at `cursor`, and return the place after its newline."""
    count: cython.int = 0
    while cursor < end and cursor[0] != ord("\n"):
        start = cursor
        while cursor < end and cursor[0] not in b" \t\n\v\f\r":
            cursor += 1
        if cursor == start:
            cursor += 1
            continue
        if count < MAX_FIELDS:
            line.fields[count] = Field(start, cursor - start)
        count += 1
    line.count = count
    if count:
        line.whole = Field(line.fields[0].text, cursor - line.fields[0].text)
    return cursor + 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def read_number(field: Field, number: cython.p_double) -> cython.bint:
    """Tell whether the whole field is a finite number."""
    return parse_double(field.text, number) == field.text + field.size and fabs(number[0]) < 1e300


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def compare(one: Field, other: Field) -> cython.int:
    """Compare bytes as `strcmp` does."""
    order: cython.int = memcmp(one.text, other.text, min(one.size, other.size))
    return order if order else (one.size > other.size) - (one.size < other.size)


@cython.cfunc
def _usual_word(line: cython.pointer[Line]) -> TimedWord:
    """Read a word with valid figures and no `<` to start it, or else return None."""
    figures = cython.declare(cython.double[3])
    word: Field = line.fields[4]
    if (
        word.text[0] != ord("<")
        and read_number(line.fields[2], figures)
        and read_number(line.fields[3], figures + 1)
        and figures[1] >= 0
    ):
        if line.count == 5:
            return timed_word(word.text[: word.size], figures[0], figures[1], None)
        if read_number(line.fields[5], figures + 2):
            return timed_word(word.text[: word.size], figures[0], figures[1], figures[2])
    return None


def parse_ctm(
    text: bytes, name: str, in_time_order: bool = True, fold_tracks: bool = False
) -> list[Segment]:
    """Read one segment for each channel of each recording, in order of first sight.

    Its words are `TimedWord`s, and `Alternatives` of them where the file has `<ALT_BEGIN>`. They
    are sorted by start time, or else left in file order. A key is `recording-channel`. With
    `fold_tracks`, names that differ only in case are one.
    """
    tracks: dict[tuple[bytes, bytes], Segment] = {}
    items: list[Item] = []
    group: Alternatives | None = None
    number: cython.Py_ssize_t = 0
    group_line = 0
    cursor: cython.p_const_char = text
    end = cursor + len(text)
    line = cython.declare(Line)
    last_recording = last_channel = Field(cursor, 0)
    try:
        while cursor < end:
            cursor = split_line(cursor, end, cython.address(line))
            number += 1
            if not line.count or line.whole.text[0] == ord(";"):
                continue
            if not 5 <= line.count <= MAX_FIELDS:
                raise KaldiPyError(
                    "expected a recording, channel, start, duration, word and perhaps a "
                    f"confidence, found {line.count} fields"
                )
            if compare(line.fields[0], last_recording) or compare(line.fields[1], last_channel):
                if group:
                    break
                last_recording, last_channel = line.fields[0], line.fields[1]
                recording, channel = line.whole.text[: line.whole.size].split()[:2]
                track = Segment(recording + b"-" + channel, [], recording, channel, line=number)
                place = (
                    (recording.lower(), channel.lower()) if fold_tracks else (recording, channel)
                )
                words = items = tracks.setdefault(place, track).words
            word = _usual_word(cython.address(line))
            if word is not None:
                items.append(word)
                continue
            fields = line.whole.text[: line.whole.size].split()
            mark = fields[4].upper() if fields[4].startswith(b"<") else b""
            if mark not in (BEGIN, OR, END):
                items.append(_timed_word(fields))
            elif (mark == BEGIN) != (group is None):
                where = "within other alternatives" if group else f"without {BEGIN.decode()}"
                raise KaldiPyError(f"{mark.decode()} comes {where}")
            else:
                if group is None:
                    group, group_line = Alternatives([]), number
                    words.append(group)
                elif not items:
                    items.append(NO_WORD)
                items = words if mark == END else []
                if mark == END:
                    group = None
                else:
                    group.branches.append(items)
        if group:
            number = group_line
            raise KaldiPyError(f"{BEGIN.decode()} has no {END.decode()}")
    except KaldiPyError as error:
        raise error.within(f"{name}: line {number}") from None
    if in_time_order:
        for track in tracks.values():
            if not _is_in_order(track.words):
                track.words.sort(key=start_of)
    return list(tracks.values())


@cython.cfunc
def _is_in_order(items: list[Item]) -> cython.bint:
    latest: cython.double = -1e300
    for item in items:
        if type(item) is not TimedWord or cython.cast(TimedWord, item).start < latest:
            return False
        latest = cython.cast(TimedWord, item).start
    return True


def _timed_word(fields: list[bytes]) -> TimedWord:
    start, duration = parse_number(fields[2], "start time"), parse_number(fields[3], "duration")
    if duration < 0:
        raise KaldiPyError(f"the duration {printable(fields[3])} is negative")
    if len(fields) == 5 or fields[5].upper() == b"NA":
        return TimedWord(fields[4], start, duration)
    return TimedWord(fields[4], start, duration, parse_number(fields[5], "confidence"))


def start_of(item: Item) -> float:
    """Return when a word starts, or the earliest of some alternatives."""
    if isinstance(item, Alternatives):
        return min(start_of(word) for branch in item.branches for word in branch)
    return item.start if isinstance(item, TimedWord) else float("inf")


def format_ctm(
    segments: Iterable[Segment], time_digits: int = 3, confidence_digits: int = 2
) -> bytes:
    """Write timed words as sclite needs them: sorted by recording, channel and start time."""
    tracks: dict[tuple[bytes, bytes], list[Item]] = {}
    for segment in segments:
        tracks.setdefault((segment.recording, segment.channel), []).extend(segment.words)
    return b"".join(
        ctm_lines(b"%b %b" % track, sorted(words, key=start_of), time_digits, confidence_digits)
        for track, words in sorted(tracks.items())
    )


def ctm_lines(
    track: bytes, items: Iterable[Item], time_digits: int = 3, confidence_digits: int = 2
) -> bytes:
    """Write the words in the order given. `track` is the recording, a space and the channel."""
    sink: Sink = Sink()
    for item in items:
        if type(item) is TimedWord:
            word = cython.cast(TimedWord, item)
            sink.write(track)
            sink.put_char(ord(" "))
            put_rounded(sink, word.start, time_digits)
            sink.put_char(ord(" "))
            put_rounded(sink, word.duration, time_digits)
            sink.put_char(ord(" "))
            sink.write(word.text)
            if word.confidence is not None:
                sink.put_char(ord(" "))
                put_rounded(sink, word.confidence, confidence_digits)
            sink.put_char(ord("\n"))
        elif isinstance(item, Alternatives):
            for index, branch in enumerate(item.branches):
                sink.write(b"%b * * %b\n" % (track, OR if index else BEGIN))
                sink.write(ctm_lines(track, branch, time_digits, confidence_digits))
            sink.write(b"%b * * %b\n" % (track, END))
        elif item != NO_WORD:
            raise ValueError(f"a CTM needs times, and {item!r} has none")
    return sink.take()


@cython.cfunc
@cython.exceptval(-1, check=False)
def put_rounded(sink: Sink, value: cython.double, decimals: cython.int) -> cython.int:
    """Write C's `%.*f` of a float64."""
    unit: cython.longlong = 1
    for _ in range(min(decimals, 9)):
        unit *= 10
    scaled: cython.double = value * unit
    # The product may have been rounded onto a half, but never across one.
    if (
        signbit(value)
        or not (value < 1e6 and 0 < decimals < 10)
        or fabs(scaled - nearbyint(scaled)) == 0.5
    ):
        sink.write(b"%.*f" % (decimals, value))
        return 0
    digits = cython.cast(cython.longlong, nearbyint(scaled))
    sink.put_int(digits // unit)
    # Adding the unit keeps the fraction's leading zeros; the point then replaces its 1.
    point = sink.size
    sink.put_int(unit + digits % unit)
    sink.data[point] = ord(".")
    return 0


def looks_like_ctm(line: bytes) -> bool:
    """Tell whether a line has a CTM's shape: two times in the third and fourth of 5 to 8 fields."""
    fields = line.split()
    if not 5 <= len(fields) <= MAX_FIELDS:
        return False
    try:
        return fields[4].upper() in (BEGIN, OR, END) or bool(_timed_word(fields))
    except KaldiPyError:
        return False
