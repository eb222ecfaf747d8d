"""One lattice with all the paths of several."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Lattice, make_arc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _append(joined: Lattice, part: Lattice) -> cython.int:
    """Copy in the part's states, and return where its start went."""
    offset = joined.num_states
    ids_offset = joined.add_ids(part.ids.data(), part.ids.size())
    joined.num_states += part.num_states
    joined.finals.insert(joined.finals.end(), part.finals.begin(), part.finals.end())
    joined.arcs.insert(joined.arcs.end(), part.arcs.begin(), part.arcs.end())
    arc = joined.arcs.data() + joined.sources.size()
    for state in range(part.num_states):
        joined.finals[offset + state].ids_start += ids_offset
        for _ in range(part.first_arc[state], part.first_arc[state + 1]):
            arc.target += offset
            arc.ids_start += ids_offset
            joined.sources.push_back(offset + state)
            arc += 1
    return offset + part.start


def join(lattices: Iterable[Lattice]) -> Lattice:
    """Epsilons lead from the first compact lattice's start to the others', as in OpenFst."""
    joined: Lattice = Lattice()
    shareable: cython.bint = True
    part: Lattice
    parts = list(lattices)
    states: cython.size_t = 1
    arcs: cython.size_t = len(parts)
    ids: cython.size_t = 0
    for part in parts:
        states, arcs, ids = states + part.num_states, arcs + part.arcs.size(), ids + part.ids.size()
    joined.finals.reserve(states)
    joined.arcs.reserve(arcs)
    joined.sources.reserve(arcs)
    joined.ids.reserve(ids)
    for part in parts:
        if part.start < 0:
            continue
        start = _append(joined, part)
        if joined.start < 0:
            joined.start = start
            for arc in part.arcs:
                shareable &= arc.target != start
            continue
        if not shareable:
            # A path that returned to the first start must not go on into another lattice.
            first_start, joined.start, shareable = joined.start, joined.add_state(), True
            joined.add_arc(joined.start, make_arc(0, first_start, 0, 0))
        joined.add_arc(joined.start, make_arc(0, start, 0, 0))
    joined.finish()
    return joined
