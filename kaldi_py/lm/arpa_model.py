"""The model in an ARPA file, in either of its two readings."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.symbols import SymbolTable
from cython.cimports.kaldi_py.lm.arpa import ArpaReader, Spellings
from cython.cimports.kaldi_py.lm.ngram import NgramModel, Route, Step, Walk, cell_route, route_cell
from cython.cimports.kaldi_py.lm.ngram_table import NgramTable
from cython.cimports.kaldi_py.native.cache import prefetch
from cython.cimports.kaldi_py.native.source import Source
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

MAX_WORD_ID = 100_000_000
# These get the first labels, from 1. Of the unknown words, the first that a model has is taken.
_MARKS = (b"<s>", b"</s>", b"<unk>", b"<UNK>", b"<Unk>")
START = cython.declare(cython.int, 1)
END = cython.declare(cython.int, 2)


@cython.final
@cython.cclass
class _Ngrams:
    """What both readings share."""

    name: str
    flaws: str
    tables: list
    # The same tables, for use without the GIL.
    orders: vector[cython.p_void]
    # By word id, its label if the model predicts it, or else 0.
    labels: vector[cython.int]
    unknown: cython.int

    def __init__(self, source: Source, symbols: SymbolTable) -> None:
        if symbols.largest_id > MAX_WORD_ID:
            raise KaldiPyError(f"{symbols.name} has an id above {MAX_WORD_ID}, the limit for ARPA")
        reader: ArpaReader = ArpaReader(source, self.label_words(symbols), START, END)
        reader.read()
        self.name, self.flaws, self.tables = source.name, reader.describe_flaws(), reader.tables
        for table in self.tables:
            self.orders.push_back(cython.cast(cython.p_void, table))
        if self.find(0, 0, END) < 0:
            raise KaldiPyError(
                f"{self.name}: </s> is not among the 1-grams, so no sentence can end"
            )
        for word in range(self.labels.size()):
            if self.labels[word] <= END or not reader.filler.is_predicted[self.labels[word]]:
                self.labels[word] = 0
        self.unknown = -1
        for label in range(END + 1, len(_MARKS) + 1):
            if self.unknown < 0 and self.find(0, 0, label) >= 0:
                self.unknown = self.word_with(label)

    @cython.cfunc
    def label_words(self, symbols: SymbolTable) -> Spellings:
        spellings: Spellings = Spellings(symbols.text.count(b"\n") + len(_MARKS))
        mark: bytes
        for mark in _MARKS:
            spellings.add(mark, len(mark))
        self.labels.resize(max(symbols.largest_id + 1, 1))
        for word in range(1, symbols.largest_id + 1):
            span = symbols.find(word)
            if span.length:
                self.labels[word] = spellings.add(symbols.characters + span.start, span.length)
        return spellings

    @cython.cfunc
    def word_with(self, label: cython.int) -> cython.int:
        """The id of a label's word. One that the symbol table lacks gets an id past the table's."""
        for word in range(self.labels.size()):
            if self.labels[word] == label:
                return word
        self.labels.push_back(label)
        return self.labels.size() - 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, length: cython.int, history: cython.int, label: cython.int) -> cython.int:
        """The slot of the n-gram that follows a history of `length` words, or -1."""
        return cython.cast(NgramTable, self.orders[length]).find(history, label)


@cython.final
@cython.cclass
class ArpaModel(NgramModel):
    """The exact reading backs off only for a word that the history lacks, and charges each word
    its conditional probability. The decoder's reading, which is G.fst's, takes the cheapest route
    and has no stand-in for unknown words.

    A context has a route for each suffix of the history, by length from 0: the suffix's slot, or
    -1, and the cost of backing off to it. `skipped` says what was wrong with the file, if anything.
    """

    ngrams: _Ngrams
    as_decoded: cython.bint
    skipped = cython.declare(str, visibility="readonly")

    def __init__(self, ngrams: _Ngrams, as_decoded: bool) -> None:
        super().__init__(ngrams.name, -1 if as_decoded else ngrams.unknown)
        self.ngrams, self.as_decoded = ngrams, as_decoded
        self.skipped = ngrams.flaws and f"{ngrams.name}: skipped {ngrams.flaws}"

    def read_as(self, decoded: bool) -> ArpaModel:
        """The model in the given reading. The two share their memory."""
        return ArpaModel(self.ngrams, decoded)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def knows(self, word: cython.int) -> cython.bint:
        if not 0 < word < cython.cast(cython.longlong, self.ngrams.labels.size()):
            return False
        return self.ngrams.labels[word] != 0

    def words(self) -> list[int]:
        return [word for word in range(self.ngrams.labels.size()) if self.knows(word)]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def follow(self, walk: Walk, label: cython.int, step: cython.pointer[Step]) -> cython.bint:
        """Move the step on by a label. False, with the step unchanged, if no n-gram has it."""
        first: cython.Py_ssize_t = walk.contexts.starts[step.context]
        count: cython.int = walk.contexts.starts[step.context + 1] - first
        walk.routes.assign(count + 1, Route(-1, 0))
        listed: cython.bint = False
        # `cost` is that of the route at hand, above `charge`.
        charge: cython.double = 0
        cost: cython.double = INFINITY
        for length in range(count):  # Each order's look-up misses the cache, so let them overlap.
            history = cell_route(walk.contexts.cells[first + length]).state
            home = cython.cast(NgramTable, self.ngrams.orders[length]).home(history, label)
            prefetch(cython.cast(NgramTable, self.ngrams.orders[length]).at(home))
            prefetch(cython.cast(NgramTable, self.ngrams.orders[length]).at(home + 3))
        for length in range(count - 1, -1, -1):
            route = cell_route(walk.contexts.cells[first + length])
            if route.state < 0 or (slot := self.ngrams.find(length, route.state, label)) < 0:
                continue
            ngram = cython.cast(NgramTable, self.ngrams.orders[length]).at(slot)
            if self.as_decoded:
                cost = min(cost, route.cost - ngram.log_prob)
            elif not listed:
                charge, cost = route.cost - ngram.log_prob, 0
            listed = True
            if ngram.word < 0:
                walk.routes[length + 1] = Route(slot, cost)
            if label != END and not cython.cast(NgramTable, self.ngrams.orders[length]).is_highest:
                cost -= ngram.backoff
        walk.routes[0] = Route(0, cost)
        if listed:
            step.cost += charge
            self.settle(walk, step)
        return listed

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def settle(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        """Make the walk's routes the step's context."""
        while walk.routes.back().state < 0:
            walk.routes.pop_back()
        cheapest: cython.double = 0
        if self.as_decoded:
            cheapest = INFINITY
            for route in walk.routes:
                if route.state >= 0:
                    cheapest = min(cheapest, route.cost)
        walk.key.clear()
        for route in walk.routes:
            walk.key.push_back(route_cell(route.state, route.cost - cheapest * (route.state >= 0)))
        step.context = walk.contexts.add(walk.key.data(), walk.key.size())
        step.cost += cheapest
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def begin(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        walk.routes.assign(1, Route(0, 0))
        slot = self.ngrams.find(0, 0, START)
        if slot >= 0 and self.ngrams.orders.size() > 1:
            walk.routes[0].cost = -cython.cast(NgramTable, self.ngrams.orders[0]).at(slot).backoff
            walk.routes.push_back(Route(slot, 0))
        return self.settle(walk, step)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def forget(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        walk.routes.assign(1, Route(0, 0))
        return self.settle(walk, step)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def advance(self, walk: Walk, word: cython.int, step: cython.pointer[Step]) -> cython.int:
        if self.knows(word) and self.follow(walk, self.ngrams.labels[word], step):
            return 0
        if not (
            self.knows(self.unknown) and self.follow(walk, self.ngrams.labels[self.unknown], step)
        ):
            step.cost = INFINITY
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def end(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        self.follow(walk, END, step)
        return 0


def read_arpa(source: Source, symbols: SymbolTable, as_decoded: bool = False) -> ArpaModel:
    """The model over the ids of `symbols`, matched by spelling. Closes the source."""
    return ArpaModel(_Ngrams(source, symbols), as_decoded)
