"""CTM lines: `key 1 start duration label`."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.numbers import format_int
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.libc.math import nearbyint, signbit

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def check_frame_shift(frame_shift: float) -> None:
    if not 0 < frame_shift < float("inf"):
        raise KaldiPyError("--frame-shift must be positive")


@cython.cfunc
@cython.exceptval(-1, check=False)
def _write_seconds(sink: Sink, seconds: cython.float, decimals: cython.int) -> cython.int:
    """C's `%.*f`, and a space."""
    if signbit(seconds) or not (seconds < 1e9 and 0 < decimals < 10):
        sink.write(b"%.*f " % (decimals, seconds))
        return 0
    unit: cython.longlong = 1
    for _ in range(decimals):
        unit *= 10
    # The product is exact in float64, so it rounds only once.
    scaled = cython.cast(cython.longlong, nearbyint(cython.cast(cython.double, seconds) * unit))
    sink.reserve(32)
    point = format_int(sink.data + sink.size, scaled // unit)
    end = format_int(point, unit + scaled % unit)
    point[0], end[0] = ord("."), ord(" ")
    sink.size = end + 1 - sink.data
    return 0


@cython.cfunc
@cython.exceptval(-1, check=False)
def write_ctm_line(
    sink: Sink,
    key: bytes,
    start: cython.float,
    duration: cython.float,
    label: cython.int,
    decimals: cython.int,
    spell: Any,
) -> cython.int:
    """`spell` turns the label into text."""
    sink.write(key)
    sink.append(b" 1 ", 3)
    _write_seconds(sink, start, decimals)
    _write_seconds(sink, duration, decimals)
    if spell is str:
        sink.reserve(16)
        sink.size = format_int(sink.data + sink.size, label) - sink.data
    else:
        sink.write_text(spell(label))
    return sink.append(b"\n", 1)
