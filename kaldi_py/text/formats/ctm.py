"""NIST's CTM hypotheses: `recording channel start duration word [confidence]`, a word a line."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.libc.math import fabs, nearbyint, signbit

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.text.segments import NO_WORD, Alternatives, Segment, TimedWord, parse_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from kaldi_py.text.segments import Item

BEGIN, OR, END = b"<ALT_BEGIN>", b"<ALT>", b"<ALT_END>"
# After the confidence, NIST allows a type and a speaker.
MAX_FIELDS = 8


def parse_ctm(
    text: bytes, name: str, in_time_order: bool = True, fold_tracks: bool = False
) -> list[Segment]:
    """Read one segment for each channel of each recording, in order of first sight.

    Its words are `TimedWord`s, and `Alternatives` of them where the file has `<ALT_BEGIN>`. They
    are sorted by start time, or else left in file order. A key is `recording-channel`. With
    `fold_tracks`, names that differ only in case are one.
    """
    tracks: dict[tuple[bytes, bytes], Segment] = {}
    recording = channel = b""
    items: list[Item] = []
    group: Alternatives | None = None
    number = group_line = 0
    try:
        for number, line in enumerate(text.split(b"\n"), 1):
            fields = line.split()
            if not fields or fields[0].startswith(b";"):
                continue
            if not 5 <= len(fields) <= MAX_FIELDS:
                raise KaldiPyError(
                    "expected a recording, channel, start, duration, word and perhaps a "
                    f"confidence, found {len(fields)} fields"
                )
            if fields[0] != recording or fields[1] != channel:
                if group:
                    break
                recording, channel = fields[:2]
                track = Segment(recording + b"-" + channel, [], recording, channel, line=number)
                place = (
                    (recording.lower(), channel.lower()) if fold_tracks else (recording, channel)
                )
                words = items = tracks.setdefault(place, track).words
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
            track.words.sort(key=start_of)
    return list(tracks.values())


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
            sink.write(track)
            sink.put_char(ord(" "))
            put_rounded(sink, item.start, time_digits)
            sink.put_char(ord(" "))
            put_rounded(sink, item.duration, time_digits)
            sink.put_char(ord(" "))
            sink.write(item.text)
            if item.confidence is not None:
                sink.put_char(ord(" "))
                put_rounded(sink, item.confidence, confidence_digits)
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
