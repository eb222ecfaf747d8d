"""Adds a model's costs to every path of a lattice, splitting states whose histories differ."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.costs import backward_costs
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import connect, require_sorted
from cython.cimports.kaldi_py.lm.ngram import Memo, NgramModel, Step, Walk, memo_place
from cython.cimports.kaldi_py.native.interner import Interner, pack
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp.algorithm import sort, unique
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.weights import scale as scale_costs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

MAX_ARCS = cython.declare(cython.size_t, 50_000_000)
LISTED_COPIES = cython.declare(cython.int, 8)


@cython.final
@cython.cclass
class _Expansion:
    """A copy is a lattice state in one context. Copies are numbered as they are found, and
    become states of the result in the lattice's order, so that the result is sorted too.

    The result has the lattice's costs. The model's are in `arc_costs` and `final_costs`.
    """

    lattice: Lattice
    model: NgramModel
    result: Lattice
    arc_costs: vector[cython.double]
    final_costs: vector[cython.double]
    walk: Walk
    first_copy: vector[cython.int]
    context: vector[cython.int]
    next_copy: vector[cython.int]
    new_state: vector[cython.int]
    crowded_keys: Interner
    crowded_copies: vector[cython.int]
    memos: vector[Memo]
    has_dead_end: cython.bint

    def __init__(self, lattice: Lattice, model: NgramModel) -> None:
        self.lattice, self.model = lattice, model
        self.result, self.walk, self.crowded_keys = Lattice(), Walk(), Interner()
        self.first_copy.assign(lattice.num_states, -1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def advance(self, word: cython.int, step: cython.pointer[Step]) -> cython.int:
        key = pack(step.context, word)
        place = memo_place(cython.address(self.memos), key)
        memo = self.memos.data() + place
        if memo.key != key:
            memo.key, memo.step = key, Step(step.context, 0)
            self.model.advance(self.walk, word, cython.address(memo.step))
        step.context = memo.step.context
        step.cost += memo.step.cost
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def add_copy(self, state: cython.int, context: cython.int, after: cython.int) -> cython.int:
        copy: cython.int = self.context.size()
        self.context.push_back(context)
        self.new_state.push_back(-1)
        self.next_copy.push_back(-1)
        if after < 0:
            self.first_copy[state] = copy
        else:
            self.next_copy[copy] = self.next_copy[after]
            self.next_copy[after] = copy
        return copy

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def copy_of(self, state: cython.int, context: cython.int) -> cython.int:
        """A state's first few copies are found by walking its list, which beats hashing."""
        previous: cython.int = -1
        copy: cython.int = self.first_copy[state]
        for _ in range(LISTED_COPIES):
            if copy < 0:
                return self.add_copy(state, context, previous)
            if self.context[copy] == context:
                return copy
            previous, copy = copy, self.next_copy[copy]
        key = pack(state, context)
        number: cython.size_t = self.crowded_keys.add(cython.address(key), 1)
        if number == self.crowded_copies.size():
            self.crowded_copies.push_back(self.add_copy(state, context, previous))
        return self.crowded_copies[number]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def expand(self, state: cython.int, origin: Step) -> cython.int:
        """Add a state for one copy. Its arcs lead to copies, not yet to states."""
        source: cython.int = self.result.add_state()
        num_arcs = self.result.arcs.size()
        self.final_costs.push_back(0)
        for index in range(self.lattice.first_arc[state], self.lattice.first_arc[state + 1]):
            arc: Arc = self.lattice.arcs[index]
            step: Step = origin
            if arc.word:
                self.advance(arc.word, cython.address(step))
            if step.cost + arc.graph + arc.acoustic < INFINITY:
                self.arc_costs.push_back(step.cost)
                arc.target = self.copy_of(arc.target, step.context)
                self.result.add_arc(source, arc)
        if self.lattice.is_final(state):
            self.model.end(self.walk, cython.address(origin))
            if origin.cost < INFINITY:
                self.result.finals[source] = self.lattice.finals[state]
                self.final_costs[source] = origin.cost
        if self.result.arcs.size() == num_arcs and not self.result.is_final(source):
            self.has_dead_end = True
        if num_arcs > MAX_ARCS:
            with cython.gil:
                raise KaldiPyError("rescoring gives over 50 million arcs, the limit; prune first")
        return source

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def run(self) -> cython.int:
        step: Step = Step(0, 0)
        self.model.begin(self.walk, cython.address(step))
        if self.lattice.start < 0 or step.cost == INFINITY:
            return 0
        self.result.arcs.reserve(self.lattice.arcs.size())
        self.copy_of(self.lattice.start, step.context)
        for state in range(self.lattice.start, self.lattice.num_states):
            copy: cython.int = self.first_copy[state]
            while copy >= 0:
                step.context = self.context[copy]
                source = self.expand(state, step)
                self.new_state[copy] = source
                step.cost = 0  # What the model charges for beginning falls on the start state.
                copy = self.next_copy[copy]
        for index in range(self.result.arcs.size()):
            self.result.arcs[index].target = self.new_state[self.result.arcs[index].target]
        self.result.start, self.result.compact = 0, self.lattice.compact
        self.result.ids.assign(self.lattice.ids.begin(), self.lattice.ids.end())
        return self.result.finish()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def charge(self, lattice: Lattice, scale: cython.double) -> cython.int:
        """Add the model's costs to the result, or to a copy of it."""
        for index in range(self.arc_costs.size()):
            lattice.arcs[index].graph += scale * self.arc_costs[index]
        for index in range(self.final_costs.size()):
            if lattice.is_final(index):
                lattice.finals[index].graph += scale * self.final_costs[index]
        return connect(lattice) if self.has_dead_end else 0


def apply_model(lattice: Lattice, model: NgramModel, scale: float = 1.0) -> Lattice:
    """The paths that the model accepts, with `scale` times its cost added to their graph cost.

    Each path stays one path, so a deterministic lattice stays deterministic.
    """
    return apply_at_scales(lattice, model, [scale])[0]


def apply_at_scales(lattice: Lattice, model: NgramModel, scales: Sequence[float]) -> list[Lattice]:
    """What `apply_model` gives at each scale, from one pass through the model."""
    expansion: _Expansion = _Expansion(lattice, model)
    with cython.nogil:
        lattice.check_costs()
        require_sorted(lattice)
        expansion.run()
    results = [expansion.result, *[expansion.result.copy() for _ in scales[1:]]]
    result: Lattice
    scale: cython.double
    for result, scale in zip(results, scales, strict=True):
        with cython.nogil:
            expansion.charge(result, scale)
    return results


def is_deterministic(lattice: Lattice) -> bool:
    """Whether every arc has a word, and no two arcs of a state have the same."""
    words = vector[cython.int]()
    for state in range(lattice.num_states):
        words.assign(1, 0)
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            words.push_back(lattice.arcs[index].word)
        sort(words.begin(), words.end())
        if unique(words.begin(), words.end()) != words.end():
            return False
    return True


def costs_to_end(lattice: Lattice, acoustic_scale: float) -> list[float]:
    """For each state of a sorted lattice, the cost of the best way from it to the end."""
    weighted: Lattice = lattice.copy()
    costs = vector[cython.double]()
    scale_costs(weighted, 1, acoustic_scale)
    backward_costs(weighted, cython.address(costs), False)
    return list(costs)


def count_words(lattice: Lattice) -> int:
    count: cython.Py_ssize_t = 0
    for arc in lattice.arcs:
        count += arc.word != 0
    return count


def count_lacking(lattice: Lattice, model: NgramModel) -> dict[int, int]:
    """For each of the lattice's words that the model lacks, the number of its arcs."""
    counts: dict[int, int] = {}
    for arc in lattice.arcs:
        if arc.word and not model.knows(arc.word):
            counts[arc.word] = counts.get(arc.word, 0) + 1
    return counts
