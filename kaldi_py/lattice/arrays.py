"""A lattice's memory as NumPy arrays, and a lattice from such arrays."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice

from kaldi_py.errors import KaldiPyError

# The layout of the Arc struct.
ARC = np.dtype(
    [
        ("word", "i4"),
        ("target", "i4"),
        ("graph", "f4"),
        ("acoustic", "f4"),
        ("ids_start", "i4"),
        ("ids_count", "i4"),
    ]
)


class _Memory:
    """Read-only memory that keeps its lattice alive."""

    def __init__(self, owner: Any, address: int, size: int) -> None:
        self._owner = owner
        self.__array_interface__ = {"data": (address, True), "shape": (size,), "typestr": "|u1"}


@cython.cfunc
def _view(owner: Lattice, first: cython.p_void, count: cython.Py_ssize_t, kind: Any) -> Any:
    if not count:
        return np.frombuffer(b"", kind)
    address = cython.cast(cython.size_t, first)
    return np.asarray(_Memory(owner, address, count * np.dtype(kind).itemsize)).view(kind)


def views(lattice: Lattice) -> tuple[Any, Any, Any, Any]:
    """Return `first_arc`, `arcs`, `finals` and `ids`. The lattice must never change again."""
    return (
        _view(lattice, lattice.first_arc.data(), lattice.first_arc.size(), "i4"),
        _view(lattice, lattice.arcs.data(), lattice.arcs.size(), ARC),
        _view(lattice, lattice.finals.data(), lattice.finals.size(), ARC),
        _view(lattice, lattice.ids.data(), lattice.ids.size(), "i4"),
    )


def _check(start: int, first_arc: Any, arcs: Any, finals: Any, ids: Any) -> None:
    weights = np.concatenate([arcs, finals])
    ends = weights["ids_start"].astype("i8") + weights["ids_count"]
    if len(first_arc) != len(finals) + 1:
        cause = "first_arc must have one entry more than there are states"
    elif (
        first_arc[0] != 0
        or first_arc[len(finals)] != len(arcs)
        or (np.diff(first_arc.astype("i8")) < 0).any()
    ):
        cause = "first_arc must rise from 0 to the number of arcs"
    elif not -1 <= start < len(finals):
        cause = "the start state does not exist"
    elif ((arcs["target"] < 0) | (arcs["target"] >= len(finals))).any():
        cause = "an arc leads to a state that does not exist"
    elif (arcs["word"] < 0).any():
        cause = "a word id is negative"
    elif ((weights["ids_start"] < 0) | (weights["ids_count"] < 0) | (ends > len(ids))).any():
        cause = "a range of transition-ids lies outside transition_ids"
    else:
        return
    raise KaldiPyError(f"these arrays are not a lattice: {cause}")


def from_records(start: int, first_arc: Any, arcs: Any, finals: Any, ids: Any) -> Lattice:
    """Build a lattice from its `views`, with the checks that one from a file gets."""
    first_arc, ids = np.array(first_arc, "i4"), np.array(ids, "i4")
    arcs, finals = np.array(arcs, ARC), np.array(finals, ARC)
    finals["word"], finals["target"] = 0, -1
    _check(start, first_arc, arcs, finals, ids)
    lattice: Lattice = Lattice()
    offsets = cython.cast(cython.p_int, _address(first_arc))
    lattice.first_arc.assign(offsets, offsets + len(first_arc))
    records = cython.cast(cython.pointer[Arc], _address(arcs))
    lattice.arcs.assign(records, records + len(arcs))
    records = cython.cast(cython.pointer[Arc], _address(finals))
    lattice.finals.assign(records, records + len(finals))
    lattice.add_ids(cython.cast(cython.p_int, _address(ids)), len(ids))
    lattice.start, lattice.num_states = start, len(finals)
    lattice.marked_sorted = lattice.is_sorted()
    return lattice


@cython.cfunc
def _address(array: Any) -> cython.size_t:
    return array.__array_interface__["data"][0]
