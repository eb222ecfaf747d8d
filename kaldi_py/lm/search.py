"""Rescores whole lattices with a model whose history has no limit, by a beam search.

The search goes word by word, through many lattices in step, so that the model gets large batches.
It ranks a history by its rescored cost plus the first pass's best cost to the end. Histories that
reach one state with the same last words are merged: the best goes on, and the others become arcs
into it. Li, Povey and Khudanpur (2021) describe Kaldi's approach to the same problem.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kaldi_py.lang.symbols import SymbolTable
from kaldi_py.lattice.arrays import from_records, views
from kaldi_py.lattice.determinize.bounded import determinize_within
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.order import connect, require_sorted
from kaldi_py.lattice.weights import scale
from kaldi_py.lm.apply import costs_to_end, is_deterministic
from kaldi_py.lm.composite import Cursor
from kaldi_py.lm.interfaces import PrefixModel
from kaldi_py.lm.ngram import NgramModel


class Effort(NamedTuple):
    """How many histories go on from each word, how far behind the best they may be, and how many
    last words they must share to be merged."""

    histories: int
    beam: float
    shared_words: int

    @classmethod
    def of(cls, histories: int, weight: float) -> Effort:
        """The more `weight` the new model has, the further it can bring a history forward."""
        return cls(histories, 1 + 2 * weight + histories / 6, max(3, histories // 8))


class SearchedLattice(NamedTuple):
    """The paths that the search kept, at their first-pass costs, and the change that the new model
    makes to each arc and final weight."""

    first_arc: Any
    arcs: Any
    finals: Any
    ids: Any
    arc_changes: Any
    final_changes: Any

    def at(self, weight: float) -> Lattice:
        arcs, finals = self.arcs.copy(), self.finals.copy()
        arcs["graph"] += weight * self.arc_changes
        finals["graph"] += weight * self.final_changes
        lattice = from_records(0 if len(finals) else -1, self.first_arc, arcs, finals, self.ids)
        connect(lattice)
        return lattice

    def words(self) -> list[int]:
        """The word of each arc."""
        return self.arcs["word"].tolist()


@dataclass(slots=True, eq=False)
class _History:
    """A word sequence, which leads to one `state`. `correction` is what the model charged for
    the last word beyond its estimate. `prefix` is the model's own state, held only while needed."""

    state: int
    last_words: tuple[int, ...]
    cost: float
    old_context: int
    prefix: Any = None
    correction: float = 0.0
    final_change: float = math.inf


class _Extension(NamedTuple):
    """A history and one more arc. `promise` estimates the cost of its best complete path."""

    promise: float
    arc: int
    word: int
    target: int
    cost: float
    change: float
    old_context: int
    old_cost: float
    source: _History


class _Link(NamedTuple):
    """An arc of the result. Its `change` still lacks the target's correction."""

    source: _History
    arc: int
    target: _History
    change: float


class _LatticeSearch:
    """The search of one lattice. `spell` gives a word's text, or None if the model skips it."""

    def __init__(
        self,
        lattice: Lattice,
        old: NgramModel | None,
        effort: Effort,
        weight: float,
        acoustic_scale: float,
        spell: Callable[[int], str | None],
    ) -> None:
        self._effort, self._weight, self._spell = effort, weight, spell
        lattice = _deterministic(lattice, acoustic_scale)
        self._first_arc, self._arcs, self._finals, self._ids = views(lattice)
        self._costs = self._arcs["graph"] + acoustic_scale * self._arcs["acoustic"]
        self._to_end = costs_to_end(lattice, acoustic_scale)
        self._old = Cursor(old) if old else None
        context, self._start_cost = self._old.begin() if self._old else (0, 0.0)
        usable = lattice.start >= 0 and self._start_cost < math.inf
        self.live = [_History(lattice.start, (), 0.0, context)] if usable else []
        self._histories = list(self.live)
        self._by_ending: dict[tuple[int, tuple[int, ...]], _History] = {}
        self._links: list[_Link] = []
        self._dropped: list[_Extension] = []

    def extensions(self, history: _History) -> list[_Extension]:
        """The ways on, at their first-pass costs."""
        first, last = self._first_arc[history.state : history.state + 2].tolist()
        arcs, found = self._arcs[first:last], []
        steps = arcs["word"].tolist(), arcs["target"].tolist(), self._costs[first:last].tolist()
        for arc, (word, target, step) in enumerate(zip(*steps, strict=True), first):
            context, old_cost = history.old_context, 0.0
            if self._old and self._spell(word):
                context, old_cost = self._old.advance(context, word)
            cost = history.cost + step
            promise = cost + self._to_end[target]
            if promise + old_cost < math.inf:
                found.append(
                    _Extension(promise, arc, word, target, cost, 0.0, context, old_cost, history)
                )
        return found

    def estimated(self, extension: _Extension, score: float) -> _Extension:
        change = -score - extension.old_cost
        rise = self._weight * change
        return extension._replace(
            promise=extension.promise + rise, cost=extension.cost + rise, change=change
        )

    def choose(self, extensions: list[_Extension]) -> list[tuple[_Extension, _History]]:
        """Make histories of the most promising, and merge the others into them where possible."""
        chosen: list[tuple[_Extension, _History]] = []
        extensions.sort(key=lambda extension: extension.promise)
        for extension in extensions:
            if extension.promise == math.inf:
                break
            words = extension.source.last_words
            if self._spell(extension.word):
                words = (*words, extension.word)[-self._effort.shared_words :]
            history = self._by_ending.get((extension.target, words))
            # The best always goes on, since the history that it would join may have been dropped.
            if history is None or not chosen or not self._is_behind(extension, history):
                behind = extension.promise - extensions[0].promise
                if len(chosen) == self._effort.histories or behind > self._effort.beam:
                    self._dropped.append(extension)
                    continue
                history = _History(extension.target, words, extension.cost, extension.old_context)
                history.prefix = extension.source.prefix
                self._by_ending[extension.target, words] = history
                self._histories.append(history)
                chosen.append((extension, history))
            self._links.append(_Link(extension.source, extension.arc, history, extension.change))
        return chosen

    def correct(self, extension: _Extension, history: _History, score: float) -> None:
        history.correction = -score - extension.old_cost - extension.change
        history.cost += self._weight * history.correction

    def is_final(self, history: _History) -> bool:
        return bool(self._finals[history.state]["graph"] < math.inf)

    def end(self, history: _History, score: float) -> None:
        old_cost = self._start_cost + self._old.end(history.old_context) if self._old else 0.0
        history.final_change = -score - old_cost

    def go_on(self, histories: list[_History]) -> None:
        """Those that are still within the beam become the live ones."""
        promises = [history.cost + self._to_end[history.state] for history in histories]
        limit = min(promises, default=0) + self._effort.beam
        kept = [h for h, cost in zip(histories, promises, strict=True) if cost < limit]
        for history in {*self.live, *histories}.difference(kept):
            history.prefix = None
        self.live = kept

    def _rejoined(self) -> Iterator[_Link]:
        """A dropped extension stays as an alternative if a better history with its state and its
        last word reached the end."""
        complete = {history for history in self._histories if math.isfinite(history.final_change)}
        for link in sorted(self._links, key=lambda link: -link.source.state):
            if link.target in complete:
                complete.add(link.source)
        best: dict[tuple[int, ...], _History] = {}
        for history in self._histories:
            ending = (history.state, *history.last_words[-1:])
            if history in complete and history.cost < best.setdefault(ending, history).cost:
                best[ending] = history
        for extension in self._dropped:
            target = best.get((extension.target, extension.word))
            if target and self._is_behind(extension, target):
                yield _Link(extension.source, extension.arc, target, extension.change)

    def _is_behind(self, extension: _Extension, history: _History) -> bool:
        return extension.cost + self._weight * history.correction >= history.cost

    def result(self) -> SearchedLattice:
        histories = sorted(self._histories, key=lambda history: history.state)
        number = {history: place for place, history in enumerate(histories)}
        links = sorted(
            (number[source], arc, number[target], change + target.correction)
            for source, arc, target, change in [*self._links, *self._rejoined()]
            if math.isfinite(target.correction)
        )
        sources, indices, targets, changes = np.array(links).reshape(-1, 4).T
        arcs = self._arcs[indices.astype(int)]
        arcs["target"] = targets
        finals = self._finals[[history.state for history in histories]]
        final_changes = np.array([history.final_change for history in histories])
        unreached = ~np.isfinite(final_changes)
        finals[unreached], final_changes[unreached] = (0, -1, math.inf, math.inf, 0, 0), 0
        first_arc = np.searchsorted(sources, range(len(histories) + 1))
        return SearchedLattice(first_arc, arcs, finals, self._ids, changes, final_changes)


def _deterministic(lattice: Lattice, acoustic_scale: float) -> Lattice:
    """Sorted, with a word on every arc and one path for each word sequence."""
    lattice.check_costs()
    if not is_deterministic(lattice):
        lattice = lattice.copy()
        scale(lattice, 1, acoustic_scale)
        lattice, _ = determinize_within(lattice)
        scale(lattice, 1, 1 / acoustic_scale)
    require_sorted(lattice)
    return lattice


class BeamSearch:
    """Replaces the costs of `old` by those of `new`; with no `old`, adds them."""

    def __init__(
        self,
        old: NgramModel | None,
        new: PrefixModel,
        symbols: SymbolTable,
        effort: int,
        lm_weight: float,
    ) -> None:
        self._old, self._new, self._symbols = old, new, symbols
        self._effort, self._acoustic_scale = effort, 1 / lm_weight
        self._spellings: dict[int, str | None] = {}

    def _spell(self, word: int) -> str | None:
        if word not in self._spellings:
            spelling = self._symbols.symbol(word)
            self._spellings[word] = None if self._new.ignores(spelling) else spelling
        return self._spellings[word]

    def __call__(
        self, lattices: Sequence[Lattice], contexts: Sequence[Sequence[str]], weight: float
    ) -> list[SearchedLattice]:
        """`weight` is the new model's share in the ranking. A context is the words said before."""
        effort = Effort.of(self._effort, weight)
        searches = [
            _LatticeSearch(lattice, self._old, effort, weight, self._acoustic_scale, self._spell)
            for lattice in lattices
        ]
        for search, prefix in zip(searches, self._new.start(contexts), strict=True):
            for history in search.live:
                history.prefix = prefix
        while unfinished := [search for search in searches if search.live]:
            self._step(unfinished)
        return [search.result() for search in searches]

    def _step(self, searches: list[_LatticeSearch]) -> None:
        chosen = [
            search.choose(extensions)
            for search, extensions in zip(searches, self._extensions(searches), strict=True)
        ]
        read = [
            (search, extension, history)
            for search, pairs in zip(searches, chosen, strict=True)
            for extension, history in pairs
            if self._spell(extension.word)
        ]
        ending = [(s, history) for s in searches for history in s.live if s.is_final(history)]
        scores = self._new.end([history.prefix for _, history in ending])
        for (search, history), score in zip(ending, scores, strict=True):
            search.end(history, score)
        prefixes, scores = self._new.extend(
            [history.prefix for *_, history in read],
            [self._symbols.symbol(extension.word) for _, extension, _ in read],
        )
        for (search, extension, history), prefix, score in zip(read, prefixes, scores, strict=True):
            history.prefix = prefix
            search.correct(extension, history, score)
        for search, pairs in zip(searches, chosen, strict=True):
            search.go_on([history for _, history in pairs])

    def _extensions(self, searches: list[_LatticeSearch]) -> list[list[_Extension]]:
        """Each search's ways on, with the model's estimates if it gives any."""
        groups = [[search.extensions(history) for history in search.live] for search in searches]
        estimates = self._new.estimate(
            [history.prefix for search in searches for history in search.live],
            [
                [spelling for extension in ways if (spelling := self._spell(extension.word))]
                for group in groups
                for ways in group
            ],
        )
        scores = (score for row in estimates or () for score in row)
        return [
            [
                search.estimated(way, next(scores)) if estimates and self._spell(way.word) else way
                for ways in group
                for way in ways
            ]
            for search, group in zip(searches, groups, strict=True)
        ]
