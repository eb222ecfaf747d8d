"""What `select` kept and dropped."""

from __future__ import annotations

from typing import NamedTuple


class Candidate(NamedTuple):
    """An utterance with the `text` that it is trained on: its hypothesis, or its reference.

    By confidence it has a `confidence`, unless it has no words. By oracle error it has the
    `oracle_errors` of the lattice's closest path, `oracle_text`, against its `words`.
    """

    key: str
    text: str
    words: int
    seconds: float | None
    confidence: float | None = None
    oracle_errors: int | None = None
    oracle_text: str | None = None

    @property
    def oracle_wer(self) -> float:
        """In percent. Against an empty transcript, each word counts as 100."""
        return 100 * (self.oracle_errors or 0) / max(self.words, 1)


def total_seconds(candidates: list[Candidate]) -> float | None:
    known = [each.seconds for each in candidates if each.seconds is not None]
    return sum(known) if len(known) == len(candidates) else None


class Selection(NamedTuple):
    """The utterances `kept`, best first, and those `dropped`, worst first.

    They are ranked `by` "confidence" or "oracle", and their `words` are counted in this `unit`.
    `output` is the directory written, if any.
    """

    by: str
    unit: str
    kept: list[Candidate]
    dropped: list[Candidate]
    output: str | None
    warnings: list[str]

    def __repr__(self) -> str:
        return f"<Selection of {len(self.kept)} utterances, without {len(self.dropped)}>"

    @property
    def rate_name(self) -> str:
        return "CER" if self.unit == "char" else "WER"

    @property
    def hours(self) -> float | None:
        """The length of what was kept, if the lengths are known."""
        seconds = total_seconds(self.kept)
        return seconds and seconds / 3600
