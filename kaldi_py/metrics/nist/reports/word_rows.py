"""Writes the words of one alignment, which are most of the bytes of the long reports."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.metrics.sclite import Steps, Unit
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.text.formats.ctm import put_rounded
from cython.cimports.kaldi_py.text.timed_word import TimedWord
from cython.cimports.libcpp.vector import vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# A step's start, end and confidence. sclite holds the last as a float32.
Figures = cython.struct(start=cython.double, end=cython.double, confidence=cython.float)
TIME_WIDTH = cython.declare(cython.Py_ssize_t, 7)
_ROW_NAMES = b"REF:  ", b"HYP:  ", b"H_T1: ", b"H_T2: ", b"CONF: ", b"Eval: "


@cython.cfunc
def _figures(sources: list) -> vector[Figures]:
    figures = vector[Figures]()
    figures.reserve(len(sources))
    for source in sources:
        if type(source) is TimedWord:
            word: TimedWord = source
            end = word.start + word.duration
            figures.push_back(Figures(word.start, end, word.confidence or 0))
        else:
            figures.push_back(Figures(0, 0, 0))
    return figures


@cython.cfunc
@cython.exceptval(-1, check=False)
def _put_word(sink: Sink, unit: Unit, stressed: object) -> cython.int:
    text: bytes = unit.text if stressed is None else stressed(unit.text)  # type: ignore[operator]
    return sink.append(text, len(text))


def aligned_rows(
    steps: Steps,
    stressed: Callable[[bytes], bytes],
    line_width: cython.Py_ssize_t,
    timed: cython.bint,
    confidences: cython.bint,
) -> bytes:
    """Write the REF, HYP and Eval rows, folded at `line_width`. Wrong words are `stressed`."""
    letters: cython.p_const_char = steps.letters
    said: list[Unit] = steps.reference
    heard: list[Unit] = steps.hypothesis
    count: cython.Py_ssize_t = len(said)
    longer, widths = vector[cython.Py_ssize_t](), vector[cython.Py_ssize_t]()
    longer.resize(count)
    widths.resize(count)
    room: cython.Py_ssize_t = 16
    for step in range(count):
        longer[step] = max(
            len(cython.cast(Unit, said[step]).text), len(cython.cast(Unit, heard[step]).text)
        )
        least = TIME_WIDTH if timed else cython.cast(cython.Py_ssize_t, letters[step] in b"DI")
        widths[step] = max(least, longer[step])
        room += widths[step] + 1
    figures = _figures(steps.sources if timed else [])
    sink: Sink = Sink()
    sink.reserve(room * (6 if timed else 3))
    first: cython.Py_ssize_t = 0
    while first < count:
        end = first
        length: cython.Py_ssize_t = 9 if first else 6
        while length < line_width and end < count:
            length += 1 + widths[end]
            end += 1
        end = max(end - (end < count), first + 1)
        sink.put_repeated(ord("\n"), first > 0)
        row: cython.int
        for row in range(6):
            if (row in (2, 3) and not timed) or (row == 4 and not confidences):
                continue
            sink.append(b">> ", 3 * (first > 0))
            sink.write(_ROW_NAMES[row])
            for step in range(first, end):
                letter: cython.char = letters[step]
                stop = sink.size + widths[step]
                if row < 2 and letter == (ord("D") if row else ord("I")):
                    sink.put_repeated(ord("*"), longer[step])
                elif row < 2:
                    unit: Unit = heard[step] if row else said[step]
                    _put_word(sink, unit, None if letter == ord("C") else stressed)
                elif row == 5:
                    sink.put_repeated(letter, letter != ord("C"))
                elif row == 4 and letter != ord("D"):
                    put_rounded(sink, figures[step].confidence, 4)
                elif letter != ord("D"):
                    put_rounded(sink, figures[step].start if row == 2 else figures[step].end, 2)
                sink.put_repeated(ord(" "), max(stop - sink.size, 0) + 1)
            sink.put_char(ord("\n"))
        first = end
    return sink.take()


@cython.cfunc
@cython.exceptval(-1, check=False)
def _put_quoted(sink: Sink, unit: Unit) -> cython.int:
    text: bytes = unit.text
    if unit.tags or ord(";") in text:
        parts = [text, *unit.tags, b""][:3] if unit.tags else [text]
        text = b";".join([part.replace(b";", b"\\;") for part in parts])
    sink.put_char(ord('"'))
    sink.write(text)
    return sink.put_char(ord('"'))


def sgml_steps(
    steps: Steps, between: bytes, within: bytes, timed: cython.bint, confidences: cython.bint
) -> bytes:
    """Write the steps with one separator `between` them, and another `within` each."""
    letters: bytes = steps.letters
    said: list[Unit] = steps.reference
    heard: list[Unit] = steps.hypothesis
    figures = _figures(steps.sources if timed else [])
    comma: cython.char = within[0]
    sink: Sink = Sink()
    sink.reserve(48 * len(letters))
    for step in range(len(letters)):
        letter: cython.char = letters[step]
        is_heard = letter != ord("D")
        if step:
            sink.write(between)
        sink.put_char(letter)
        sink.put_char(comma)
        if letter != ord("I"):
            _put_quoted(sink, said[step])
        sink.put_char(comma)
        if is_heard:
            _put_quoted(sink, heard[step])
        sink.put_repeated(comma, timed)
        if timed and is_heard:
            put_rounded(sink, figures[step].start, 3)
            sink.put_char(ord("+"))
            put_rounded(sink, figures[step].end, 3)
        sink.put_repeated(comma, confidences)
        if confidences and is_heard:
            put_rounded(sink, figures[step].confidence, 6)
    return sink.take()
