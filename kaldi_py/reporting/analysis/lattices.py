"""What the lattices hold beyond their best paths, and so how much rescoring could win."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.posterior.mbr import confusion_network
from kaldi_py.lattice.search.depth import mean_depth
from kaldi_py.lattice.search.nbest import best_paths
from kaldi_py.lattice.search.oracle import find_oracle
from kaldi_py.lattice.transform.relabel import Respeller
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.metrics.counts import percent
from kaldi_py.native.parallel import ordered_map
from kaldi_py.reporting.analysis.lattice_units import UnitScorer, with_pieces_joined
from kaldi_py.reporting.analysis.lexicon import Lexicon
from kaldi_py.reporting.analysis.pieces import PieceWords
from kaldi_py.reporting.analysis.utterances import Utterance
from kaldi_py.transcription.quality import Quality, measure_quality

LIST_SIZES = (1, 2, 5, 10, 20, 50)
# With more units, a list varies a few of them, and takes most of the time and memory.
LONGEST_LISTED = 3000
# The new words of so many arcs go through the recipe's filter together.
_BATCH_ARCS = 200_000
# A lattice with fewer arcs is not worth handing to another thread.
_THIN = 100


class LatticeFacts(NamedTuple):
    words: int
    depth: float
    frames: int
    # Of the best distinct paths, in order; only the first, if that is right or very long.
    path_errors: list[int]
    oracle_errors: int
    # For each unit of the best path.
    confidences: list[float]
    is_right: list[bool]


@dataclass(frozen=True)
class Choice:
    """The errors left if the best of so many `paths` were always chosen; None for all paths."""

    paths: int | None
    errors: int
    percent: float


@dataclass(frozen=True)
class RunnerUp:
    """Of the utterances whose best path is `wrong`, where the second is right, or just better."""

    wrong: int
    right: int
    better: int


@dataclass(frozen=True)
class LatticeSummary:
    utterances: int
    words: int
    # None if the lattices have no alignments.
    depth: float | None
    nbest: list[Choice]
    oracle: Choice
    runner_up: RunnerUp
    confidence: Quality
    by_utterance: Mapping[str, LatticeFacts] = field(repr=False)


class _Prepared(NamedTuple):
    key: str
    weighted: Lattice
    depth: float
    frames: int


class LatticeExaminer:
    """Gathers the `facts` of lattices at a weighting. `refused` says why it skipped any.

    Only the words that the lattices hold are ever spelled, however large the lexicon is.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        is_of_pieces: bool,
        utterances: Sequence[Utterance],
        weighting: Weighting,
    ) -> None:
        self._lexicon, self._weighting, self._scorer = lexicon, weighting, UnitScorer()
        self._speller = Respeller()
        self._pieces = PieceWords(lexicon.symbols) if is_of_pieces else None
        self._number_of: dict[str, int] = {}
        self._references = {u.key: self._numbers(u.reference) for u in utterances}
        self.facts: dict[str, LatticeFacts] = {}
        self.refused: dict[str, str] = {}

    def _numbers(self, units: list[str]) -> list[int]:
        return [self._number_of.setdefault(unit, len(self._number_of) + 1) for unit in units]

    def examine(
        self, entries: Iterable[tuple[str, str, Lattice]], progress: Callable[[int], object]
    ) -> None:
        """`entries` are the file, key and lattice of each."""
        spelling = self._pieces.spelling if self._pieces else self._lexicon.symbols.symbol_bytes
        new_words: dict[int, bytes] = {}
        batch, arcs = [], 0
        for path, key, lattice in entries:
            if key in self._references and (prepared := self._prepared(key, lattice)):
                try:
                    for word in self._speller.new_words(prepared.weighted):
                        new_words[word] = spelling(word)
                except KaldiPyError as error:
                    raise error.within(path, key) from None
                batch.append(prepared)
                arcs += prepared.weighted.num_arcs + prepared.frames
            if arcs > _BATCH_ARCS:
                progress(self._examine_batch(batch, new_words))
                batch, new_words, arcs = [], {}, 0
        progress(self._examine_batch(batch, new_words))

    def _prepared(self, key: str, lattice: Lattice) -> _Prepared | None:
        try:
            depth, frames = mean_depth(lattice)
            self._weighting.apply(lattice)
            if self._pieces:
                lattice = with_pieces_joined(lattice, self._pieces.extended)
        except KaldiPyError as error:
            self.refused[key] = str(error)
            return None
        return _Prepared(key, lattice, depth, frames)

    def _examine_batch(self, batch: list[_Prepared], new_words: dict[int, bytes]) -> int:
        spellings = self._lexicon.units(list(new_words.values())) if new_words else []
        for word, units in zip(new_words, spellings, strict=True):
            self._speller.spell(word, self._numbers(units))
        self._scorer.expect_units(len(self._number_of))
        found = ordered_map(self._attempt, batch, is_quick=lambda p: p.weighted.num_arcs < _THIN)
        for prepared, facts in zip(batch, found, strict=True):
            if isinstance(facts, KaldiPyError):
                self.refused[prepared.key] = str(facts)
            elif facts:
                self.facts[prepared.key] = facts
        return len(batch)

    def _attempt(self, prepared: _Prepared) -> LatticeFacts | KaldiPyError | None:
        try:
            return self._facts(prepared)
        except KaldiPyError as error:
            return error

    def _facts(self, prepared: _Prepared) -> LatticeFacts | None:
        key, lattice, depth, frames = prepared
        lattice, reference = self._speller.respelled(lattice), self._references[key]
        if not (paths := best_paths(lattice, 1)):
            return None
        best = paths.words(0)
        errors, fewest = [0], 0
        if best != reference:
            is_long = len(reference) > LONGEST_LISTED
            others = paths if is_long else best_paths(lattice, LIST_SIZES[-1], True)
            errors = self._scorer.path_errors(others, reference)
            if min(errors) and (oracle := find_oracle(lattice, reference)):
                fewest = oracle.errors
        timed = confusion_network(lattice, best, False).timed_words()
        confidences = [min(confidence, 1.0) for _, _, _, confidence, _ in timed]
        is_right = [step == "C" for step in self._scorer.steps(reference, best) if step != "D"]
        return LatticeFacts(len(reference), depth, frames, errors, fewest, confidences, is_right)


def summarise_lattices(by_utterance: Mapping[str, LatticeFacts]) -> LatticeSummary:
    facts = by_utterance.values()
    words, frames = sum(one.words for one in facts), sum(one.frames for one in facts)

    def choice(paths: int | None, errors: Iterable[int]) -> Choice:
        total = sum(errors)
        return Choice(paths, total, percent(total, words))

    wrong = [one.path_errors for one in facts if one.path_errors[0]]
    second = [(errors[0], errors[1]) for errors in wrong if len(errors) > 1]
    return LatticeSummary(
        utterances=len(facts),
        words=words,
        depth=sum(one.depth * one.frames for one in facts) / frames if frames else None,
        nbest=[choice(size, (min(errors[:size]) for errors in wrong)) for size in LIST_SIZES],
        oracle=choice(None, (one.oracle_errors for one in facts)),
        runner_up=RunnerUp(
            len(wrong), sum(not b for _, b in second), sum(b < a for a, b in second)
        ),
        confidence=measure_quality(
            (confidence for one in facts for confidence in one.confidences),
            [verdict for one in facts for verdict in one.is_right],
        ),
        by_utterance=by_utterance,
    )
