"""Putting phones in the place of a lattice's words, or of its transition-ids."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.transitions import TransitionModel
from cython.cimports.kaldi_py.lattice.align.aligner import check_model
from cython.cimports.kaldi_py.lattice.forms import merge_frames
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.transform.split import split_arcs
from cython.cimports.libcpp.vector import vector


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _label(model: TransitionModel, transition_id: cython.int) -> cython.int:
    """Return the phone for a transition that leaves its first HMM state, and else 0."""
    if not 1 <= transition_id <= model.num_ids:
        return 0
    transition = model.transitions[transition_id]
    return transition.phone * (transition.in_first_state > transition.is_loop)


def with_phone_labels(model: TransitionModel, lattice: Lattice) -> Lattice:
    """Return a new lattice with phones in the place of the words."""
    pieces: Lattice = Lattice()
    merged: Lattice = Lattice()
    cut_before = vector[cython.char](lattice.ids.size())
    no_wide_costs = vector[cython.double]()
    with cython.nogil:
        check_model(model, lattice)
        for place in range(lattice.ids.size()):
            cut_before[place] = _label(model, lattice.ids[place]) != 0
        split_arcs(lattice, cython.address(cut_before), pieces)
        for index in range(pieces.arcs.size()):
            arc = pieces.arcs.data() + index
            arc.word = 0
            if arc.ids_count:
                arc.word = _label(model, pieces.ids[arc.ids_start])
        merge_frames(pieces, cython.address(no_wide_costs), merged)
    return merged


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
    """Replace each arc's transition-ids with the phones that end on it."""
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
