"""How likely each arc is, as lines of text or as lists."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.transitions import TransitionModel
from cython.cimports.kaldi_py.lattice.align.aligner import check_model
from cython.cimports.kaldi_py.lattice.costs import arc_cost, backward_costs, forward_costs
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.kaldi_py.lattice.times import state_times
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
            cost = arc_cost(arc)
            cost = cost + forward[state] + backward[arc.target] - backward[lattice.start]
            posteriors.push_back(exp(-cost) if cost > 0 else 1.0)
    return True


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _put_field(
    sink: Sink, values: cython.p_const_int, count: cython.int, separator: cython.char
) -> cython.int:
    sink.put_char(ord("\t"))
    return sink.put_ints(values, count, separator)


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
                _put_field(sink, times.data() + state, 1, 0)
                _put_field(sink, cython.address(arc.ids_count), 1, 0)
                sink.put_char(ord("\t"))
                sink.put_float(posteriors[index], 7)
                _put_field(sink, cython.address(arc.word), 1, 0)
                if with_ids:
                    _put_field(sink, ids, arc.ids_count, ord(","))
                if model is not None:
                    phones.clear()
                    model.add_ended_phones(ids, arc.ids_count, cython.address(phones))
                    _put_field(sink, phones.data(), phones.size(), ord(" "))
                sink.put_char(ord("\n"))
    return sink.take()


def timed_arcs(lattice: Lattice) -> tuple[list[int], list[float], list[int], list[int]]:
    """Every arc's word, posterior, first frame and end frame, as four columns.

    They are empty if no path is complete. Sorts the lattice if need be.
    """
    posteriors, times = vector[cython.float](), vector[cython.int]()
    words, starts, ends = vector[cython.int](), vector[cython.int](), vector[cython.int]()
    with cython.nogil:
        lattice.check_costs()
        require_sorted(lattice)
        state_times(lattice, cython.address(times))
        has_path = _arc_posteriors(lattice, cython.address(posteriors))
        for state in range(lattice.num_states * has_path):
            for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                words.push_back(lattice.arcs[index].word)
                starts.push_back(times[state])
                ends.push_back(times[state] + lattice.arcs[index].ids_count)
    return words, posteriors, starts, ends
