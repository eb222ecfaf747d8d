"""The one lattice type: Kaldi's CompactLattice as flat arrays."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc
from cython.cimports.kaldi_py.native.stopping import check_stop
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False

_NOT_FINAL = cython.declare(Arc, Arc(0, -1, INFINITY, INFINITY, 0, 0))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def make_arc(
    word: cython.int, target: cython.int, graph: cython.float, acoustic: cython.float
) -> Arc:
    """Return an arc with no transition-ids. A final weight has word 0 and target -1."""
    return Arc(word, target, graph, acoustic, 0, 0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def not_final() -> Arc:
    return _NOT_FINAL


@cython.final
@cython.cclass
class Lattice:
    """State `s` has the arcs `arcs[first_arc[s]:first_arc[s + 1]]` and the weight `finals[s]`.

    An arc's transition-ids are `ids[ids_start:ids_start + ids_count]`; `ids` may also hold some
    that no arc uses. `start` is -1 in an empty lattice. A lattice that is not `compact` is Kaldi's
    frame-level form, with at most one id per arc and none in final weights.

    `marked_sorted` is the header's top-sorted bit. It is never set falsely, and it is kept
    because Kaldi's tools renumber a lattice without it, which can change how ties fall.

    To build one, call `add_state` and `add_arc` in any order, set `start` and `finals`, and
    call `finish`.
    """

    if TYPE_CHECKING:
        first_arc: vector[int]
        arcs: vector[Arc]
        finals: vector[Arc]
        ids: vector[int]
        sources: vector[int]

    def __cinit__(self) -> None:
        self.first_arc.push_back(0)
        self.clear()

    @property
    def num_arcs(self) -> int:
        return self.arcs.size()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def clear(self) -> cython.int:
        """Become the empty lattice, keeping the memory."""
        self.start = -1
        self.num_states = 0
        self.compact = True
        self.marked_sorted = False
        self.first_arc.resize(1)
        self.arcs.clear()
        self.finals.clear()
        self.ids.clear()
        self.sources.clear()
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def assign(self, other: Lattice) -> cython.int:
        self.start, self.num_states = other.start, other.num_states
        self.compact, self.marked_sorted = other.compact, other.marked_sorted
        self.first_arc.assign(other.first_arc.begin(), other.first_arc.end())
        self.arcs.assign(other.arcs.begin(), other.arcs.end())
        self.finals.assign(other.finals.begin(), other.finals.end())
        self.ids.assign(other.ids.begin(), other.ids.end())
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def swap(self, other: Lattice) -> cython.int:
        self.start, other.start = other.start, self.start
        self.num_states, other.num_states = other.num_states, self.num_states
        self.compact, other.compact = other.compact, self.compact
        self.marked_sorted, other.marked_sorted = other.marked_sorted, self.marked_sorted
        self.first_arc.swap(other.first_arc)
        self.arcs.swap(other.arcs)
        self.finals.swap(other.finals)
        self.ids.swap(other.ids)
        return 0

    @cython.ccall
    def copy(self) -> Lattice:
        twin: Lattice = Lattice.__new__(Lattice)
        twin.assign(self)
        return twin

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def add_state(self) -> cython.int:
        """Add a state that is not final, and return its number."""
        if self.num_states & 1023 == 1023:
            check_stop()
        self.finals.push_back(_NOT_FINAL)
        self.num_states += 1
        return self.num_states - 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def add_arc(self, source: cython.int, arc: Arc) -> cython.int:
        self.sources.push_back(source)
        self.arcs.push_back(arc)
        return 0

    # The .pxd alone makes this a C method, as no decorator can name NULL as the error value.
    def new_arc(self, source: cython.int) -> cython.pointer[Arc]:
        """Add an arc of zeros, to be filled in before the next one is added."""
        self.sources.push_back(source)
        self.arcs.emplace_back()
        return cython.address(self.arcs.back())

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def add_ids(self, ids: cython.p_const_int, count: cython.Py_ssize_t) -> cython.int:
        """Append transition-ids from outside this lattice, and return where they start."""
        first: cython.Py_ssize_t = self.ids.size()
        if first + count > 500_000_000:
            with cython.gil:
                raise KaldiPyError("the lattice has over 500 million transition-ids, the limit")
        self.ids.insert(self.ids.end(), ids, ids + count)
        return first

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def finish(self) -> cython.int:
        """Group the added arcs by state, each state's in the order they came."""
        self.first_arc.assign(self.num_states + 1, 0)
        grouped: cython.bint = True
        num_arcs: cython.int = self.sources.size()
        for index in range(num_arcs):
            self.first_arc[self.sources[index] + 1] += 1
            grouped = grouped and (index == 0 or self.sources[index - 1] <= self.sources[index])
        for state in range(self.num_states):
            self.first_arc[state + 1] += self.first_arc[state]
        if not grouped:
            slots: vector[cython.int] = self.first_arc
            added: vector[Arc] = self.arcs
            for index in range(num_arcs):
                self.arcs[slots[self.sources[index]]] = added[index]
                slots[self.sources[index]] += 1
        self.sources.clear()
        self.marked_sorted = self.is_sorted()
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_final(self, state: cython.int) -> cython.bint:
        return self.finals[state].graph != INFINITY or self.finals[state].acoustic != INFINITY

    @cython.ccall
    @cython.nogil
    @cython.exceptval(check=False)
    def is_sorted(self) -> cython.bint:
        """Say whether every arc leads to a higher state."""
        for state in range(self.num_states):
            for index in range(self.first_arc[state], self.first_arc[state + 1]):
                if self.arcs[index].target <= state:
                    return False
        return True

    @cython.ccall
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def check_costs(self) -> cython.int:
        """Refuse NaN and minus infinity, with which no path can be ranked."""
        usable: cython.bint = True
        for arc in self.arcs:
            usable &= (arc.graph > -INFINITY) & (arc.acoustic > -INFINITY)
        for arc in self.finals:
            usable &= (arc.graph > -INFINITY) & (arc.acoustic > -INFINITY)
        if not usable:
            with cython.gil:
                raise KaldiPyError("the lattice has a cost that is NaN or minus infinity")
        return 0
