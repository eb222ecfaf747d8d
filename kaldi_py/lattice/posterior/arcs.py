"""How likely each arc is, as lines of text."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.transitions import TransitionModel
from cython.cimports.kaldi_py.lattice.align.aligner import check_model
from cython.cimports.kaldi_py.lattice.costs import backward_costs, forward_costs
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.kaldi_py.lattice.times import state_times
from cython.cimports.kaldi_py.native.numbers import format_float, format_ints
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.libc.math import INFINITY, exp
from cython.cimports.libcpp.vector import vector


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _join_costs(arcs: cython.pointer[vector[Arc]]) -> cython.int:
    for index in range(arcs.size()):
        arcs[0][index].graph += arcs[0][index].acoustic
        arcs[0][index].acoustic = 0
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _arc_posteriors(
    lattice: Lattice, posteriors: cython.pointer[vector[cython.float]]
) -> cython.bint:
    """One for each arc of a sorted lattice. False if no path is complete."""
    arcs: vector[Arc] = lattice.arcs
    finals: vector[Arc] = lattice.finals
    # Kaldi adds an arc's two costs in float32 for these sweeps, though not afterwards.
    _join_costs(cython.address(lattice.arcs))
    _join_costs(cython.address(lattice.finals))
    forward, backward = vector[cython.double](), vector[cython.double]()
    forward_costs(lattice, cython.address(forward), True)
    backward_costs(lattice, cython.address(backward), True)
    lattice.arcs.swap(arcs)
    lattice.finals.swap(finals)
    if lattice.start < 0 or backward[lattice.start] == INFINITY:
        return False
    for state in range(lattice.num_states):
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            arc: Arc = lattice.arcs[index]
            cost = cython.cast(cython.double, arc.graph) + arc.acoustic
            cost = cost + forward[state] + backward[arc.target] - backward[lattice.start]
            posteriors.push_back(exp(-cost) if cost > 0 else 1.0)
    return True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _format_list(
    out: cython.p_char, values: cython.p_const_int, count: cython.int, separator: cython.char
) -> cython.p_char:
    """A field of its own."""
    out[0] = ord("\t")
    return format_ints(out + 1, values, count, separator) - (count > 0)


def arc_posterior_lines(
    lattice: Lattice,
    min_posterior: cython.float,
    with_ids: cython.bint,
    model: TransitionModel | None,
) -> bytes:
    """For each arc above `min_posterior`: tab, first frame, frames, posterior, word, and then its
    transition-ids if asked for, and its phones if there is a model. Sorts the lattice if need be.
    """
    sink: Sink = Sink()
    posteriors, times, phones = vector[cython.float](), vector[cython.int](), vector[cython.int]()
    with cython.nogil:
        lattice.check_costs()
        require_sorted(lattice)
        if model is not None:
            check_model(model, lattice)
        state_times(lattice, cython.address(times))
        has_path = _arc_posteriors(lattice, cython.address(posteriors))
        for state in range(lattice.num_states * has_path):
            for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                if posteriors[index] <= min_posterior:
                    continue
                arc: Arc = lattice.arcs[index]
                ids = lattice.ids.data() + arc.ids_start
                sink.reserve(24 * cython.cast(cython.Py_ssize_t, arc.ids_count) + 96)
                out = _format_list(sink.data + sink.size, times.data() + state, 1, 0)
                out = _format_list(out, cython.address(arc.ids_count), 1, 0)
                out[0] = ord("\t")
                out = format_float(out + 1, posteriors[index], 7)
                out = _format_list(out, cython.address(arc.word), 1, 0)
                if with_ids:
                    out = _format_list(out, ids, arc.ids_count, ord(","))
                if model is not None:
                    phones.clear()
                    model.add_ended_phones(ids, arc.ids_count, cython.address(phones))
                    out = _format_list(out, phones.data(), phones.size(), ord(" "))
                out[0] = ord("\n")
                sink.size = out + 1 - sink.data
    return sink.take()
