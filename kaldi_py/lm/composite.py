"""Word-by-word models made of others, and a cursor by which Python steps through any of them."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.symbols import SymbolTable
from cython.cimports.kaldi_py.lm.ngram import NgramModel, Step, Walk, memo_place
from cython.cimports.kaldi_py.native.interner import Interner, pack
from cython.cimports.libc.math import INFINITY, exp, log
from cython.cimports.libcpp.vector import vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

SENTENCE_START = cython.declare(cython.int, -1)
SENTENCE_END = cython.declare(cython.int, -2)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _take(
    model: NgramModel, walk: Walk, word: cython.int, step: cython.pointer[Step]
) -> cython.int:
    """Read a word or a sentence mark. After an impossible word, go on with no history."""
    if word == SENTENCE_START:
        return model.begin(walk, step)
    if word == SENTENCE_END:
        return model.end(walk, step)
    model.advance(walk, word, step)
    if step.cost == INFINITY:
        model.forget(walk, step)
    return 0


@cython.final
@cython.cclass
class Cursor:
    """Steps from context to context, and gives the costs. Contexts hold for this cursor alone."""

    model: NgramModel
    walk: Walk

    def __init__(self, model: NgramModel) -> None:
        self.model, self.walk = model, Walk()

    def begin(self) -> tuple[int, float]:
        return self._step(0, SENTENCE_START)

    def advance(self, context: int, word: int) -> tuple[int, float]:
        """The context after the word, and the word's cost."""
        if not 0 <= context < self.walk.contexts.count:
            raise ValueError(f"{context} is no context of {self.model.name}")
        return self._step(context, word)

    def _step(self, context: int, word: int) -> tuple[int, float]:
        step: Step = Step(context, 0)
        _take(self.model, self.walk, word, cython.address(step))
        return step.context, step.cost

    def end(self, context: int) -> float:
        return self.advance(context, SENTENCE_END)[1]

    def knows(self, word: int) -> bool:
        return self.model.knows(word)


@cython.cclass
class _PairModel(NgramModel):
    """Reads with two models at once. A context stands for one of each."""

    first: NgramModel
    second: NgramModel

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def joint_cost(
        self, word: cython.int, first: cython.double, second: cython.double
    ) -> cython.double:
        return INFINITY

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def take_first(self, walk: Walk, word: cython.int, step: cython.pointer[Step]) -> cython.int:
        return _take(self.first, walk, word, step)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def advance(self, walk: Walk, word: cython.int, step: cython.pointer[Step]) -> cython.int:
        pair: cython.longlong = 0
        if word != SENTENCE_START:
            pair = walk.contexts.cells[walk.contexts.starts[step.context]]
        first: Step = Step(pair >> 32, 0)
        second: Step = Step(cython.cast(cython.int, pair), 0)
        self.take_first(walk, word, cython.address(first))
        _take(self.second, walk, word, cython.address(second))
        step.cost += self.joint_cost(word, first.cost, second.cost)
        pair = pack(first.context, second.context)
        step.context = walk.contexts.add(cython.address(pair), 1)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def begin(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        return self.advance(walk, SENTENCE_START, step)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def end(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        return self.advance(walk, SENTENCE_END, step)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def forget(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        first: Step = Step(0, 0)
        second: Step = Step(0, 0)
        self.first.forget(walk, cython.address(first))
        self.second.forget(walk, cython.address(second))
        pair = pack(first.context, second.context)
        step.context = walk.contexts.add(cython.address(pair), 1)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def knows(self, word: cython.int) -> cython.bint:
        return self.first.knows(word) or self.second.knows(word)


@cython.final
@cython.cclass
class _Mixture(_PairModel):
    share: cython.double

    def __init__(self, first: NgramModel, second: NgramModel, share: float) -> None:
        super().__init__(f"{first.name} + {second.name}", max(first.unknown, second.unknown))
        self.first, self.second, self.share = first, second, share

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def joint_cost(
        self, word: cython.int, first: cython.double, second: cython.double
    ) -> cython.double:
        lowest = min(first, second)
        if lowest == INFINITY:
            return INFINITY
        total = (1 - self.share) * exp(lowest - first) + self.share * exp(lowest - second)
        return lowest - log(total)


def mixture(models: Sequence[NgramModel], weights: Sequence[float]) -> NgramModel:
    """The model that gives each word the weighted mean of the models' probabilities."""
    mixed, total = None, 0.0
    for model, weight in zip(models, weights, strict=True):
        if weight > 0:
            total += weight
            mixed = model if mixed is None else _Mixture(mixed, model, weight / total)
    assert mixed is not None
    return mixed


@cython.final
@cython.cclass
class CostChange(_PairModel):
    """Charges the new model's cost, less the old one's unless that is to be kept.

    The old model prices a word that the new one lacks and has no stand-in for.
    """

    keeps_old: cython.bint

    def __init__(self, old: NgramModel, new: NgramModel, keeps_old: bool = False) -> None:
        super().__init__(new.name)
        self.first, self.second, self.keeps_old = old, new, keeps_old

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def take_first(self, walk: Walk, word: cython.int, step: cython.pointer[Step]) -> cython.int:
        """The old model has the shorter histories, so each of its steps is asked for many times."""
        key = pack(step.context, word)
        place = memo_place(cython.address(walk.inner_memos), key)
        memo = walk.inner_memos.data() + place
        if memo.key != key:
            _take(self.first, walk, word, step)
            memo.key, memo.step = key, step[0]
        step[0] = memo.step
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def joint_cost(
        self, word: cython.int, first: cython.double, second: cython.double
    ) -> cython.double:
        if second == INFINITY and word > 0 and not self.second.knows(word):
            second = first
        if self.keeps_old:
            return second
        if first == INFINITY:
            return INFINITY
        return second - first


@cython.final
@cython.cclass
class SentenceCosts(NgramModel):
    """Charges the listed word sequences their own costs, and all others `otherwise`.

    A context is a listed prefix, numbered from 1, or 0 once the words have left the list.
    """

    extensions: Interner
    costs: vector[cython.double]

    def __init__(self, costs: Mapping[tuple[int, ...], float], otherwise: float) -> None:
        super().__init__("sentence costs")
        self.extensions = Interner()
        self.costs.assign(2, otherwise)
        for words, cost in costs.items():
            context: cython.int = 1
            for word in words:
                key: cython.longlong = pack(context, word)
                context = self.extensions.add(cython.address(key), 1) + 2
            self.costs.resize(self.extensions.count + 2, otherwise)
            self.costs[context] = cost

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def begin(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        step.context = 1
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def advance(self, walk: Walk, word: cython.int, step: cython.pointer[Step]) -> cython.int:
        key: cython.longlong = pack(step.context, word)
        number = self.extensions.find(cython.address(key), 1)
        step.context = 0
        if number >= 0:
            step.context = number + 2
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def end(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        step.cost += self.costs[step.context]
        return 0


@cython.final
@cython.cclass
class WordIds:
    """What `symbols.ids()` tells, in a tenth of its memory, which counts beside a large model."""

    symbols: SymbolTable
    slots: vector[cython.int]

    def __init__(self, symbols: SymbolTable) -> None:
        self.symbols = symbols
        self.slots.resize(2 * symbols.text.count(b"\n") + 3)
        for word in range(1, symbols.dense.size()):
            if symbols.dense[word].length:
                self.slot(symbols.symbol_bytes(word))[0] = word
        for number in sorted([entry.first for entry in symbols.sparse]):
            self.slot(symbols.symbol_bytes(number))[0] = number

    @cython.cfunc
    def slot(self, spelling: bytes) -> cython.p_int:
        """The one that has the word's id, or the one with 0 where that belongs."""
        code: cython.Py_ssize_t = hash(spelling)
        place = cython.cast(cython.size_t, code) % self.slots.size()
        while self.slots[place] and self.symbols.symbol_bytes(self.slots[place]) != spelling:
            place = (place + 1) % self.slots.size()
        return self.slots.data() + place

    def get(self, word: str) -> int:
        """The word's id, or 0."""
        return self.slot(word.encode("utf-8", "surrogateescape"))[0]
