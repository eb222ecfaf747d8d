"""Each state's cost from the start and to the end. The lattice must be topologically sorted.

With `log_sum` a cost is minus the log of the summed probability of all paths, and otherwise the
cost of the cheapest. Sums are float64, as Kaldi's are.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.libc.math import INFINITY, exp, log1p
from cython.cimports.libcpp.vector import vector


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def arc_cost(arc: Arc) -> cython.double:
    """Return an arc's or a final weight's two costs, added in float64."""
    return cython.cast(cython.double, arc.graph) + arc.acoustic


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add_costs(one: cython.double, other: cython.double) -> cython.double:
    """Return the cost of either of two events."""
    low, high = min(one, other), max(one, other)
    # As in Kaldi, an event over 2**52 times less likely than the other counts for nothing.
    return low - log1p(exp(low - high)) if low - high >= -36.04365338911715 else low


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def forward_costs(
    lattice: Lattice, costs: cython.pointer[vector[cython.double]], log_sum: cython.bint
) -> cython.int:
    costs.assign(lattice.num_states, INFINITY)
    if lattice.start < 0:
        return 0
    reach = costs.data()
    reach[lattice.start] = 0
    for state in range(lattice.start, lattice.num_states):
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            target = lattice.arcs[index].target
            cost = reach[state] + arc_cost(lattice.arcs[index])
            reach[target] = add_costs(reach[target], cost) if log_sum else min(reach[target], cost)
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def backward_costs(
    lattice: Lattice, costs: cython.pointer[vector[cython.double]], log_sum: cython.bint
) -> cython.int:
    """Fill in the costs to the end, final weights included. The start's is the total."""
    costs.resize(lattice.num_states)
    rest = costs.data()
    for state in range(lattice.num_states - 1, -1, -1):
        total = arc_cost(lattice.finals[state])
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            cost = arc_cost(lattice.arcs[index]) + rest[lattice.arcs[index].target]
            total = add_costs(total, cost) if log_sum else min(total, cost)
        rest[state] = total
    return 0


@cython.ccall
@cython.nogil
@cython.exceptval(-1, check=True)
def total_cost(lattice: Lattice, log_sum: cython.bint) -> cython.double:
    """Return the cost of all paths, or of the best; infinity for none. Sorts if need be."""
    lattice.check_costs()
    require_sorted(lattice)
    costs = vector[cython.double]()
    backward_costs(lattice, cython.address(costs), log_sum)
    return costs[lattice.start] if lattice.start >= 0 else INFINITY
