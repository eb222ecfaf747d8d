"""Kaldi's Posterior in tables: for each frame or slot, a list of ids with weights."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.numbers import format_float, format_int
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.libc.string import memcpy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@cython.cclass
class Posterior:
    """List `n` is the part of `ids` and `weights` from `ends[n - 1]` up to `ends[n]`."""

    if TYPE_CHECKING:
        ends: Any
        ids: Any
        weights: Any

    def tolist(self) -> list[list[tuple[int, float]]]:
        pairs = [(self.ids[index], self.weights[index]) for index in range(self.ids.size())]
        ends: list[int] = self.ends
        return [pairs[first:end] for first, end in zip([0, *ends], ends, strict=False)]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _put_binary(out: cython.p_char, four_bytes: cython.p_void) -> cython.p_char:
    out[0] = 4
    memcpy(out + 1, four_bytes, 4)
    return out + 5


@cython.cfunc
@cython.exceptval(check=False)
def _format_binary(out: cython.p_char, posterior: Posterior) -> cython.p_char:
    memcpy(out, b"\0B", 2)
    count: cython.int = posterior.ends.size()
    out = _put_binary(out + 2, cython.address(count))
    first: cython.int = 0
    for end in posterior.ends:
        count = end - first
        out = _put_binary(out, cython.address(count))
        for index in range(first, end):
            out = _put_binary(out, posterior.ids.data() + index)
            out = _put_binary(out, posterior.weights.data() + index)
        first = end
    return out


@cython.cfunc
@cython.exceptval(check=False)
def _format_text(out: cython.p_char, posterior: Posterior) -> cython.p_char:
    first: cython.int = 0
    for end in posterior.ends:
        out[0] = ord("[")
        out += 1
        for index in range(first, end):
            out[0] = ord(" ")
            out = format_int(out + 1, posterior.ids[index])
            out[0] = ord(" ")
            out = format_float(out + 1, posterior.weights[index], 7)
        memcpy(out, b" ] ", 3)
        out += 3
        first = end
    out[0] = ord("\n")
    return out + 1


def write_posterior(sink: Sink, posterior: Posterior, binary: cython.bint) -> None:
    sink.reserve(5 * posterior.ends.size() + 34 * posterior.ids.size() + 16)
    out = sink.data + sink.size
    out = _format_binary(out, posterior) if binary else _format_text(out, posterior)
    sink.size = out - sink.data
