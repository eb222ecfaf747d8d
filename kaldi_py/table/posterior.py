"""Kaldi's Posterior in tables: for each frame or slot, a list of ids with weights."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.libcpp.vector import vector

TYPE_CHECKING = False


@cython.cclass
class Posterior:
    """List `n` is the part of `ids` and `weights` from `ends[n - 1]` up to `ends[n]`."""

    if TYPE_CHECKING:
        ends: vector[int]
        ids: vector[int]
        weights: vector[float]

    def tolist(self) -> list[list[tuple[int, float]]]:
        pairs = [(self.ids[index], self.weights[index]) for index in range(self.ids.size())]
        ends: list[int] = self.ends
        return [pairs[first:end] for first, end in zip([0, *ends], ends, strict=False)]


@cython.cfunc
@cython.exceptval(-1, check=False)
def _write_binary(sink: Sink, posterior: Posterior) -> cython.int:
    sink.append(b"\0B", 2)
    count: cython.int = posterior.ends.size()
    sink.put_fields(cython.address(count), 1)
    first: cython.int = 0
    for end in posterior.ends:
        count = end - first
        sink.put_fields(cython.address(count), 1)
        for index in range(first, end):
            sink.put_fields(posterior.ids.data() + index, 1)
            sink.put_fields(posterior.weights.data() + index, 1)
        first = end
    return 0


@cython.cfunc
@cython.exceptval(-1, check=False)
def _write_text(sink: Sink, posterior: Posterior) -> cython.int:
    first: cython.int = 0
    for end in posterior.ends:
        sink.put_text(b"[ ")
        for index in range(first, end):
            sink.put_int(posterior.ids[index])
            sink.put_char(ord(" "))
            sink.put_float(posterior.weights[index], 7)
            sink.put_char(ord(" "))
        sink.put_text(b"] ")
        first = end
    return sink.put_char(ord("\n"))


def write_posterior(sink: Sink, posterior: Posterior, binary: cython.bint) -> None:
    if binary:
        _write_binary(sink, posterior)
    else:
        _write_text(sink, posterior)


def write_float_pairs(sink: Sink, pairs: list[tuple[float, float]], binary: cython.bint) -> None:
    """Write a vector of pairs, such as the times of a posterior's slots."""
    count: cython.int = len(pairs)
    pair = cython.declare(cython.float[2])
    if binary:
        sink.append(b"\0B", 2)
        sink.put_fields(cython.address(count), 1)
    for index in range(count):
        pair[0], pair[1] = pairs[index]
        if binary:
            sink.put_fields(pair, 2)
            continue
        if index:
            sink.put_text(b"; ")
        for side in range(2):
            sink.put_float(pair[side], 7)
            sink.put_char(ord(" "))
    if not binary:
        sink.put_char(ord("\n"))
