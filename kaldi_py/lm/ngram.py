"""The interface of the models that score word by word: G.fst, G.carpa and ARPA."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lm.ngram import Memo, Route, Step
from cython.cimports.kaldi_py.native.interner import Interner, pack
from cython.cimports.kaldi_py.native.matching import mix
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.string import memcpy
from cython.cimports.libcpp.vector import vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MEMO_BITS = cython.declare(cython.int, 11)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def route_cell(state: cython.int, cost: cython.float) -> cython.longlong:
    """A route as one cell of a context's key."""
    bits: cython.int = 0
    memcpy(cython.address(bits), cython.address(cost), 4)
    return pack(state, bits)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def cell_route(cell: cython.longlong) -> Route:
    bits = cython.cast(cython.int, cell)
    cost: cython.float = 0
    memcpy(cython.address(cost), cython.address(bits), 4)
    return Route(cell >> 32, cost)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def memo_place(memos: cython.pointer[vector[Memo]], key: cython.longlong) -> cython.int:
    """The place of a step by its context and word, which may hold another key.

    Most look-ups repeat a recent one, for the same words at slightly other times.
    """
    if memos.empty():
        memos.resize(1 << MEMO_BITS)
    return mix(0, key) >> 64 - MEMO_BITS


@cython.final
@cython.cclass
class Walk:
    """A model's notes on one lattice. Models never change, so threads can share them."""

    if TYPE_CHECKING:
        key: vector[int]
        routes: vector[Route]
        pending: vector[Route]
        inner_memos: vector[Memo]

    def __cinit__(self) -> None:
        self.contexts = Interner()


@cython.cclass
class NgramModel:
    """Each method moves a step's context on and adds to its cost, a negated natural log.

    The cost becomes infinite where the model has no way on, and the step then goes no further.
    `unknown` is the word that stands in for those the model lacks, or -1.
    """

    def __init__(self, name: str, unknown: int = -1) -> None:
        self.name, self.unknown = name, unknown

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def begin(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        with cython.gil:
            raise NotImplementedError

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def forget(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        """Go to the empty history at no cost, as after a word that the model lacks."""
        with cython.gil:
            raise NotImplementedError

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def advance(self, walk: Walk, word: cython.int, step: cython.pointer[Step]) -> cython.int:
        with cython.gil:
            raise NotImplementedError

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def end(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        with cython.gil:
            raise NotImplementedError

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def knows(self, word: cython.int) -> cython.bint:
        return False

    def log_probability(self, words: Iterable[int]) -> float:
        """Of a whole sentence of word ids, with its end; minus infinity if it is impossible."""
        walk: Walk = Walk()
        step: Step = Step(0, 0)
        self.begin(walk, cython.address(step))
        for word in words:
            if step.cost < INFINITY:
                self.advance(walk, word, cython.address(step))
        if step.cost < INFINITY:
            self.end(walk, cython.address(step))
        return -step.cost
