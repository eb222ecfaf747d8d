"""The interface of the models that score word by word: G.fst, G.carpa and ARPA."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lm.ngram import Step
from cython.cimports.kaldi_py.native.interner import Interner
from cython.cimports.libc.math import INFINITY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


@cython.final
@cython.cclass
class Walk:
    """A model's notes on one lattice. Models never change, so threads can share them."""

    if TYPE_CHECKING:
        key: Any
        routes: Any
        pending: Any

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
