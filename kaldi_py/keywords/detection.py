"""Precision and recall of phrases."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from kaldi_py.keywords.matching import PhraseTrie
from kaldi_py.keywords.phrases import decoded


class Detection(NamedTuple):
    """Occurrences that were `said`, that were `found`, and that were found and are `right`."""

    said: int
    found: int
    right: int

    @property
    def precision(self) -> float | None:
        return self.right / self.found if self.found else None

    @property
    def recall(self) -> float | None:
        return self.right / self.said if self.said else None

    def __str__(self) -> str:
        return (
            f"recall {percent(self.recall)} [ {self.right} / {self.said} ], "
            f"precision {percent(self.precision)} [ {self.right} / {self.found} ]"
        )

    def as_json(self) -> dict[str, float | None]:
        return self._asdict() | {"precision": self.precision, "recall": self.recall}


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}%"


def count_in_texts(text: bytes, trie: PhraseTrie) -> dict[str, Counter[int]]:
    """For each line of a key and words, the number of times that it has each phrase."""
    rows = (row for row in map(bytes.split, text.split(b"\n")) if row)
    return {
        decoded(row[0], None): Counter(found[0] for found in trie.find(row[1:])) for row in rows
    }


def detection(said: dict[str, Counter[int]], found: dict[str, Counter[int]]) -> Detection:
    """A phrase is right as often as its utterance's reference has it. Only shared keys count."""
    pairs = [(said[key], counts) for key, counts in found.items() if key in said]
    return Detection(
        sum(reference.total() for reference, _ in pairs),
        sum(counts.total() for _, counts in pairs),
        sum((reference & counts).total() for reference, counts in pairs),
    )
