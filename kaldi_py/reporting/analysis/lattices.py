"""What the lattices hold beyond their best paths, and so how much rescoring could win."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.io.codec import read_lattice
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.posterior.mbr import confusion_network
from kaldi_py.lattice.search.depth import mean_depth
from kaldi_py.lattice.search.nbest import best_paths
from kaldi_py.lattice.search.oracle import find_oracle
from kaldi_py.lattice.weights import add_penalty, inverse_scale, scale
from kaldi_py.metrics.counts import percent
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.lattice_files import decode_lattices
from kaldi_py.reporting.analysis.lattice_units import UnitScorer
from kaldi_py.reporting.analysis.utterances import Utterance
from kaldi_py.transcription.quality import Quality, measure_quality

LIST_SIZES = (1, 2, 5, 10, 20, 50)


class LatticeFacts(NamedTuple):
    words: int
    depth: float
    frames: int
    # Of the best distinct paths, in order; only the first, if that is right.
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


class LatticeExaminer:
    """Measures lattices at a cell, against the references. `refused` says why it skipped any."""

    def __init__(
        self, lexicon: dict[int, list[str]], utterances: Sequence[Utterance], cell: Cell
    ) -> None:
        numbers: dict[str, int] = {}

        def numbered(units: list[str]) -> list[int]:
            return [numbers.setdefault(unit, len(numbers) + 1) for unit in units]

        self._references = {u.key: numbered(u.reference) for u in utterances}
        spellings = {word: numbered(units) for word, units in lexicon.items()}
        self._scorer = UnitScorer(spellings, len(numbers))
        self._cell = cell
        self.refused: dict[str, str] = {}

    def examine_files(
        self, paths: list[str], progress: Callable[[], object]
    ) -> Iterator[tuple[str, LatticeFacts]]:
        for path, key, lattice in decode_lattices(paths, read_lattice):
            if key not in self._references:
                continue
            try:
                if facts := self._examine(lattice, self._references[key]):
                    yield key, facts
            except KeyError as error:
                cause = f"word id {error} is not in the graph's words.txt"
                raise KaldiPyError(cause).within(path, key) from None
            except KaldiPyError as error:
                self.refused[key] = str(error)
            progress()

    def _examine(self, lattice: Lattice, reference: list[int]) -> LatticeFacts | None:
        depth, frames = mean_depth(lattice)
        scale(lattice, 1, inverse_scale(self._cell.lm_weight))
        add_penalty(lattice, self._cell.penalty)
        lattice = self._scorer.respelled(lattice)
        if not (paths := best_paths(lattice, 1)):
            return None
        best = paths.words(0)
        errors, fewest = [0], 0
        if best != reference:
            others = best_paths(lattice, LIST_SIZES[-1], True)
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
