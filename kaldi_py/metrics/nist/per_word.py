"""The loops over every word of a CTM. They leave whatever is rare to their callers."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.metrics.nist.per_word import SortKey
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.text.formats.ctm import (
    Field,
    Line,
    compare,
    put_rounded,
    read_number,
    split_line,
)
from cython.cimports.kaldi_py.text.timed_word import TimedWord, timed_word
from cython.cimports.libc.math import INFINITY, fabs, nearbyint
from cython.cimports.libc.string import strspn
from cython.cimports.libcpp.algorithm import is_sorted, sort
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from kaldi_py.text.segments import Item


def bad_line(name: str, number: int, line: bytes) -> KaldiPyError:
    return KaldiPyError(f"{name}: line {number}: '{printable(line)}' lacks a field or a time")


@cython.cfunc
@cython.exceptval(check=False)
def _precedes(one: SortKey, other: SortKey) -> cython.bint:
    order: cython.int = compare(one.recording, other.recording)
    if not order:
        order = compare(one.channel, other.channel)
    if not order and one.start != other.start:
        return one.start < other.start
    if not order:
        order = compare(one.tie, other.tie)
    return order < 0 or (order == 0 and one.line.text < other.line.text)


def sort_lines(text: bytes, format: str, name: str, ties_by_text: cython.bint = False) -> bytes:
    """Sort by recording, channel and start time. An STM's comments go first, and a CTM's go.

    Lines that tie keep their order, as in hubscr.pl, or are sorted `ties_by_text`, as by `sort`.
    """
    is_stm: cython.bint = format == "stm"
    cursor: cython.p_const_char = text
    end = cursor + len(text)
    line, key = cython.declare(Line), cython.declare(SortKey)
    keys = vector[SortKey]()
    sink: Sink = Sink()
    number: cython.int = 0
    while cursor < end:
        cursor = split_line(cursor, end, cython.address(line))
        number += 1
        if not line.count:
            continue
        mark: cython.char = line.whole.text[0]
        if mark == line.whole.text[1] and (mark == ord(";") or (is_stm and mark == ord("*"))):
            if is_stm:
                sink.append(line.whole.text, line.whole.size)
                sink.put_char(ord("\n"))
            continue
        key = SortKey(line.fields[0], line.fields[1], 0, line.whole, line.whole)
        key.tie.size *= ties_by_text
        time: Field = line.fields[2 + is_stm]
        if line.count < 3 + is_stm or not (
            (time.size == 1 and time.text[0] == ord("*"))
            or read_number(time, cython.address(key.start))
        ):
            raise bad_line(name, number, line.whole.text[: line.whole.size])
        keys.push_back(key)
    if not is_sorted(keys.begin(), keys.end(), _precedes):
        sort(keys.begin(), keys.end(), _precedes)
    for key in keys:
        sink.append(key.line.text, key.line.size)
        sink.put_char(ord("\n"))
    return sink.take()


@cython.cfunc
@cython.exceptval(-1, check=False)
def _put_usual_line(sink: Sink, line: cython.pointer[Line], word: bytes) -> cython.bint:
    """Write a line that has one word and perhaps a confidence. Return False for any other."""
    times = cython.declare(cython.double[2])
    confidence: Field = line.fields[5]
    if line.count == 6 and not (
        read_number(line.fields[2], times)
        and read_number(line.fields[3], times + 1)
        and cython.cast(cython.Py_ssize_t, strspn(confidence.text, b"0123456789.-"))
        == confidence.size
    ):
        return False
    for index in range(line.count):
        if index == 4:
            sink.write(word)
        elif line.count == 6 and 2 <= index <= 3:
            put_rounded(sink, times[index - 2] + 0.0, 3)
        else:
            sink.append(line.fields[index].text, line.fields[index].size)
        sink.put_char(ord(" ") if index + 1 < line.count else ord("\n"))
    return True


def filter_lines(
    text: bytes,
    respell: Callable[[bytes], bytes | None],
    filter_line: Callable[[bytes, int], bytes],
) -> bytes:
    """Respell the word of each line. Where there is none, pass the line on with its number."""
    known: dict[bytes, bytes | None] = {}
    cursor: cython.p_const_char = text
    end = cursor + len(text)
    line = cython.declare(Line)
    sink: Sink = Sink()
    number: cython.int = 0
    while cursor < end:
        start, cursor = cursor, split_line(cursor, end, cython.address(line))
        number += 1
        if 5 <= line.count <= 6 and start[0] != ord(";"):
            old: bytes = line.fields[4].text[: line.fields[4].size]
            word = known.get(old)
            if word is None:
                word = known[old] = respell(old)
            if word is not None and _put_usual_line(sink, cython.address(line), word):
                continue
        if line.count:
            sink.write(filter_line(start[: cursor - 1 - start], number))
    return sink.take()


def respell_words(
    items: list[Any], plain: dict[bytes, bytes], rewrite: Callable[[Item], list[Item]]
) -> list[Item]:
    """Respell the words that are in `plain`, and `rewrite` all other items."""
    result: list[Item] = []
    for item in items:
        if type(item) is TimedWord:
            word: TimedWord = item
            new = plain.get(word.text)
            if new is not None:
                result.append(timed_word(new, word.start, word.duration, word.confidence))
                continue
        result.extend(rewrite(item))
    return result


@cython.cfunc
def _to_milliseconds(seconds: cython.double) -> cython.double:
    scaled = seconds * 1000
    if fabs(scaled - nearbyint(scaled)) < 0.5:
        return nearbyint(scaled) / 1000
    exact: object = seconds
    return round(exact, 3)  # type: ignore[call-overload]


def single_precision(seconds: cython.double) -> float:
    """Round as sclite does when it reads a segment's times."""
    return cython.cast(cython.float, seconds) if fabs(seconds) < 3e38 else seconds


def spread(words: list[bytes], whole: TimedWord) -> list[Item]:
    """Share out a word's time, to the millisecond, as in SCTK's filtered file."""
    share: cython.double = whole.duration / max(len(words), 1)
    parts: list[Item] = []
    for index in range(len(words)):
        start = _to_milliseconds(whole.start + share * index)
        parts.append(timed_word(words[index], start, _to_milliseconds(share), whole.confidence))
    return parts


@cython.cfunc
def _latest_midpoint(item: Any) -> cython.double:
    if type(item) is TimedWord:
        word: TimedWord = item
        return word.start + word.duration / 2
    latest: cython.double = -INFINITY
    if type(item) is not bytes:
        for branch in item.branches:
            for inner in branch:
                latest = max(latest, _latest_midpoint(inner))
    return latest


def share_out(items: list[Any], ends: list[float]) -> list[list[Item]]:
    """Deal words, in their order, to segments with these `ends`.

    A segment takes words until the midpoint of one reaches its end, so it also takes those of the
    pause before it. The last segment takes all that are left.
    """
    shares: list[list[Item]] = [[] for _ in ends]
    index: cython.Py_ssize_t = -1
    end: cython.double = -INFINITY
    share: list[Item] = []
    for item in items:
        middle = _latest_midpoint(item)
        while middle >= end and index + 1 < len(ends):
            index += 1
            end, share = ends[index], shares[index]
        share.append(item)
    return shares
