"""Lattices as standard FSTs of words, which have one cost and no alignments."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.fst.fst import Fst, FstArc
from cython.cimports.kaldi_py.lattice.lattice import Lattice, make_arc
from cython.cimports.kaldi_py.lattice.order import connect, depth_first
from cython.cimports.kaldi_py.lattice.weights import scale
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp.vector import vector


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _skip_relays(lattice: Lattice, finished: cython.pointer[vector[cython.int]]) -> cython.int:
    """Lead arcs past each state whose only way out is an epsilon. Later states come first."""
    for state in finished[0]:
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            arc = lattice.arcs.data() + index
            onward: cython.int = lattice.first_arc[arc.target]
            if (
                lattice.first_arc[arc.target + 1] == onward + 1
                and lattice.arcs[onward].word == 0
                and not lattice.is_final(arc.target)
            ):
                arc.graph += lattice.arcs[onward].graph
                arc.target = lattice.arcs[onward].target
                lattice.marked_sorted = False
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _absorb_followers(
    lattice: Lattice, finished: cython.pointer[vector[cython.int]], result: Lattice
) -> cython.int:
    """Merge an epsilon's target into its source, if it has no other way in or no arcs."""
    ways_in = vector[cython.int](lattice.num_states)
    ways_in[lattice.start] = 1
    for arc in lattice.arcs:
        ways_in[arc.target] += 1
    hosts = vector[cython.int]()
    offsets = vector[cython.float](lattice.num_states)
    for _ in range(lattice.num_states):
        hosts.push_back(result.add_state())
    place: cython.Py_ssize_t
    for place in range(lattice.num_states - 1, -1, -1):
        state = finished[0][place]
        host: cython.int = hosts[state]
        final: cython.float = offsets[state] + lattice.finals[state].graph
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            arc = lattice.arcs[index]
            arc.graph += offsets[state]
            if arc.word == 0 and lattice.first_arc[arc.target] == lattice.first_arc[arc.target + 1]:
                final = min(final, arc.graph + lattice.finals[arc.target].graph)
            elif arc.word == 0 and ways_in[arc.target] == 1:
                hosts[arc.target], offsets[arc.target] = host, arc.graph
            else:
                result.add_arc(host, arc)
        if final < result.finals[host].graph:
            result.finals[host] = make_arc(0, -1, final, 0)
    result.start = lattice.start
    return result.finish()


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _thin_epsilons(lattice: Lattice, spare: Lattice) -> cython.int:
    """Remove those that can go without adding arcs, in linear time. All cost is graph cost."""
    has_epsilons: cython.bint = False
    for arc in lattice.arcs:
        has_epsilons |= arc.word == 0
    connect(lattice)
    if not has_epsilons or lattice.start < 0:
        return 0
    entered, finished = vector[cython.int](), vector[cython.int]()
    depth_first(lattice, cython.address(entered), cython.address(finished))
    _skip_relays(lattice, cython.address(finished))
    connect(lattice)
    entered.clear()
    finished.clear()
    depth_first(lattice, cython.address(entered), cython.address(finished))
    _absorb_followers(lattice, cython.address(finished), spare)
    lattice.swap(spare)
    return connect(lattice)


def to_acceptor(
    lattice: Lattice,
    lm_scale: cython.double = 1.0,
    acoustic_scale: cython.double = 1.0,
    thin_epsilons: cython.bint = False,
) -> Fst:
    """Uses up the lattice. Unless epsilons are thinned, states and arcs keep their numbers."""
    fst: Fst = Fst()
    spare: Lattice = Lattice()
    with cython.nogil:
        scale(lattice, lm_scale, acoustic_scale)
        scale(lattice, 1, 0, 1)
        lattice.check_costs()
        if thin_epsilons:
            _thin_epsilons(lattice, spare)
        fst.start = lattice.start
        fst.first_arc.assign(lattice.first_arc.begin(), lattice.first_arc.end())
        fst.arcs.reserve(lattice.arcs.size())
        for arc in lattice.arcs:
            fst.arcs.push_back(FstArc(arc.word, arc.word, arc.graph, arc.target))
        for arc in lattice.finals:
            fst.finals.push_back(arc.graph)
    return fst


def from_fst(fst: Fst) -> Lattice:
    """Output labels become words, and weights graph costs."""
    lattice: Lattice = Lattice()
    for cost in fst.finals:
        state = lattice.add_state()
        if cost < INFINITY:
            lattice.finals[state] = make_arc(0, -1, cost, 0)
        for index in range(fst.first_arc[state], fst.first_arc[state + 1]):
            arc: FstArc = fst.arcs[index]
            if arc.cost < INFINITY:
                lattice.add_arc(state, make_arc(arc.output, arc.target, arc.cost, 0))
    lattice.start = fst.start
    lattice.finish()
    return lattice if fst.start >= 0 else Lattice()
