"""CTM lines: `key 1 start duration label`."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.sink import Sink

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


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
    spell: Any,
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
