"""The phones of an alignment, which is a transition-id for each frame."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.transitions import TransitionModel
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.table.ctm import write_ctm_line
from cython.cimports.kaldi_py.table.int_vector import IntVector
from cython.cimports.libcpp.algorithm import fill_n
from cython.cimports.libcpp.vector import vector


@cython.cfunc
@cython.exceptval(check=False)
def _is_reordered(
    model: TransitionModel, ids: cython.p_const_int, count: cython.int
) -> cython.bint:
    """Say whether self-loops come last in their state, judged by the first that shows it."""
    transitions = model.transitions.data()
    for frame in range(1, count):
        before, after = transitions + ids[frame - 1], transitions + ids[frame]
        if before.state != after.state and (before.is_loop or after.is_loop):
            return before.is_loop
    return count > 0 and transitions[ids[count - 1]].is_loop and not transitions[ids[0]].is_loop


@cython.cfunc
@cython.exceptval(-1, check=False)
def split_phones(
    model: TransitionModel,
    ids: cython.p_const_int,
    count: cython.int,
    phones: cython.pointer[vector[cython.int]],
    lengths: cython.pointer[vector[cython.int]],
) -> cython.int:
    """Append each phone of an alignment and its number of frames, to one list or to two."""
    model.check_ids(ids, count)
    reorder = _is_reordered(model, ids, count)
    frame: cython.int = 0
    while frame < count:
        length = min(model.phone_length(ids + frame, count - frame, reorder), count - frame)
        phones.push_back(model.transitions[ids[frame]].phone)
        lengths.push_back(length)
        frame += length
    return 0


def phone_lengths(model: TransitionModel, alignment: IntVector) -> IntVector:
    """Return each phone followed by its number of frames."""
    pairs: IntVector = IntVector.__new__(IntVector)
    both = cython.address(pairs.values)
    both.reserve(alignment.values.size() // 2)
    split_phones(model, alignment.values.data(), alignment.values.size(), both, both)
    return pairs


def phone_sequence(pairs: IntVector, per_frame: cython.bint) -> IntVector:
    """Return the phones of a result of `phone_lengths`, once each or once a frame."""
    phones: IntVector = IntVector.__new__(IntVector)
    count: cython.size_t = 0
    for index in range(0, pairs.values.size(), 2):
        count += pairs.values[index + 1] if per_frame else 1
    phones.values.resize(count)
    out: cython.p_int = phones.values.data()
    for index in range(0, pairs.values.size(), 2):
        out = fill_n(out, pairs.values[index + 1] if per_frame else 1, pairs.values[index])
    return phones


def write_phone_ctm(sink: Sink, key: bytes, pairs: IntVector, frame_shift: cython.float) -> None:
    """Write a result of `phone_lengths`. Start times add up in float32, as Kaldi's do."""
    decimals: cython.int = 2 if cython.cast(cython.double, frame_shift) >= 0.01 else 3
    start: cython.float = 0
    for index in range(0, pairs.values.size(), 2):
        duration: cython.float = frame_shift * pairs.values[index + 1]
        write_ctm_line(sink, key, start, duration, pairs.values[index], decimals, str)
        start += duration
