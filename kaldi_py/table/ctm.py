"""CTM lines: `key 1 start duration label`."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.sink import Sink

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def check_frame_shift(frame_shift: float) -> None:
    if not 0 < frame_shift < float("inf"):
        raise KaldiPyError("--frame-shift must be positive")


@cython.cfunc
@cython.exceptval(-1, check=False)
def write_ctm_line(
    sink: Sink,
    key: bytes,
    start: cython.float,
    duration: cython.float,
    label: cython.int,
    decimals: cython.int,
    spell: Callable[[int], str],
) -> cython.int:
    """Write one line, in which `spell` turns the label into text."""
    sink.write(key)
    sink.put_text(b" 1 ")
    sink.put_fixed(start, decimals)
    sink.put_char(ord(" "))
    sink.put_fixed(duration, decimals)
    sink.put_char(ord(" "))
    if spell is str:
        sink.put_int(label)
    else:
        sink.write_text(spell(label))
    return sink.put_char(ord("\n"))


def write_confidence_lines(
    sink: Sink,
    key: bytes,
    words: list[tuple[int, float, float, float, int]],
    frame_shift: cython.float,
    decimals: cython.int,
    spell: Callable[[int], str],
) -> float:
    """Write a confusion network's `timed_words`, and return the sum of their confidences."""
    begin: cython.float
    end: cython.float
    confidence: cython.float
    total: cython.double = 0
    for word, begin, end, confidence, _ in words:
        write_ctm_line(
            sink, key, frame_shift * begin, frame_shift * (end - begin), word, decimals, spell
        )
        sink.size -= 1  # The line goes on.
        sink.put_char(ord(" "))
        sink.put_fixed(confidence, decimals)
        sink.put_char(ord("\n"))
        total += confidence
    return total
