"""The errors that only one of two systems makes: those that B fixed, and those that it broke."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kaldi_py.reporting.analysis.utterances import Utterance


class _Error(NamedTuple):
    step: int
    words_before: int
    reference: str
    hypothesis: str


@dataclass
class Changes:
    """Counts of (reference, hypothesis) pairs. `fixed` less `broken` is A's errors less B's."""

    fixed: Counter[tuple[str, str]] = field(default_factory=Counter)
    broken: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, a: Utterance, b: Utterance) -> tuple[str, str]:
        """Counts one utterance. Returns each system's steps, with its own errors in lower case.

        A word that both get wrong is neither fixed nor broken, even where ties between
        alignments put the two errors in different places.
        """
        if a.steps == b.steps and a.reference == b.reference:
            return a.steps, b.steps
        only_a, only_b = _errors(a), _errors(b)
        for name in (_by_place, _by_word):
            only_a, only_b = _without(only_a, only_b, name), _without(only_b, only_a, name)
        self.fixed.update((error.reference, error.hypothesis) for error in only_a)
        self.broken.update((error.reference, error.hypothesis) for error in only_b)
        return _lowered(a.steps, only_a), _lowered(b.steps, only_b)


def _errors(utterance: Utterance) -> list[_Error]:
    errors, words = [], 0
    for place, (step, reference, hypothesis) in enumerate(utterance.pairs()):
        if step != "C":
            errors.append(_Error(place, words, reference, hypothesis))
        words += step != "I"
    return errors


def _by_place(error: _Error) -> Hashable:
    return error.words_before, error.reference


def _by_word(error: _Error) -> Hashable:
    return error.reference or ("inserted", error.hypothesis)


def _without(
    errors: Sequence[_Error], others: Sequence[_Error], name: Callable[[_Error], Hashable]
) -> list[_Error]:
    """Each of the `others` cancels one error of the same name."""
    unused = Counter(map(name, others))
    left = []
    for error in errors:
        unused[name(error)] -= 1
        if unused[name(error)] < 0:
            left.append(error)
    return left


def _lowered(steps: str, errors: Sequence[_Error]) -> str:
    places = {error.step for error in errors}
    return "".join([step.lower() if place in places else step for place, step in enumerate(steps)])
