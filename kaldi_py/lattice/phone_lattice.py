"""Putting phones in the place of a lattice's words, or of its transition-ids."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.transitions import TransitionModel
from cython.cimports.kaldi_py.lattice.forms import to_compact, to_frames
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.recut import check_model
from cython.cimports.libcpp.vector import vector


def with_phone_labels(model: TransitionModel, lattice: Lattice) -> Lattice:
    """A phone labels the transition that leaves its first HMM state. The words go."""
    with cython.nogil:
        check_model(model, lattice)
    frames: Lattice = to_frames(lattice)
    with cython.nogil:
        for index in range(frames.arcs.size()):
            arc = cython.address(frames.arcs[index])
            arc.word = 0
            if arc.ids_count:
                transition = model.transitions[frames.ids[arc.ids_start]]
                if transition.in_first_state and not transition.is_loop:
                    arc.word = transition.phone
    return to_compact(frames)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _point_at_phones(
    model: TransitionModel,
    ids: cython.p_const_int,
    arcs: cython.pointer[vector[Arc]],
    phones: cython.pointer[vector[cython.int]],
) -> cython.int:
    for index in range(arcs.size()):
        arc = arcs.data() + index
        first: cython.int = phones.size()
        model.add_ended_phones(ids + arc.ids_start, arc.ids_count, phones)
        arc.ids_start, arc.ids_count = first, phones.size() - first
    return 0


def with_phones_as_ids(model: TransitionModel, lattice: Lattice) -> Lattice:
    """In place: each arc's transition-ids become the phones that end on it."""
    phones = vector[cython.int]()
    with cython.nogil:
        check_model(model, lattice)
        ids = lattice.ids.data()
        _point_at_phones(model, ids, cython.address(lattice.arcs), cython.address(phones))
        _point_at_phones(model, ids, cython.address(lattice.finals), cython.address(phones))
        lattice.ids.swap(phones)
        # OpenFst forgets what it knew about the order whenever an arc is rewritten.
        lattice.marked_sorted = False
    return lattice
