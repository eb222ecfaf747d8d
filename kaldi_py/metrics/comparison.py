"""Two systems on the same utterances: how they differ, and whether that could be chance."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.counts import percent
from kaldi_py.metrics.error_rate import ErrorRate, totals_dict
from kaldi_py.metrics.uncertainty import central_95, resampled_rates
from kaldi_py.text.keys import some_keys
from kaldi_py.text.rules import TextRules
from kaldi_py.text.transcripts import Transcripts

# With fewer blocks that differ, the bootstrap is far too sure of itself.
FEWEST_CHANGES = 10


@dataclass(frozen=True)
class Block:
    """An utterance or a speaker. With alternatives or numerals, the word counts can differ."""

    key: str
    errors_a: int
    words_a: int
    errors_b: int
    words_b: int

    @property
    def change(self) -> int:
        return self.errors_b - self.errors_a


@dataclass(frozen=True)
class PairedTest:
    """B's rate less A's, in points, over resampled blocks (Bisani and Ney, 2004).

    The 95% interval and the two-sided p-value are None where too few blocks differ.
    """

    blocks: int
    better: int
    worse: int
    interval: tuple[float, float] | None = None
    p_value: float | None = None

    @property
    def significant(self) -> bool:
        return self.p_value is not None and self.p_value < 0.05


def paired_test(blocks: list[Block]) -> PairedTest:
    better = sum(block.change < 0 for block in blocks)
    worse = sum(block.change > 0 for block in blocks)
    if better + worse < FEWEST_CHANGES:
        return PairedTest(len(blocks), better, worse)
    rates_a = resampled_rates([(block.errors_a, block.words_a) for block in blocks])
    rates_b = resampled_rates([(block.errors_b, block.words_b) for block in blocks])
    differences = [b - a for a, b in zip(rates_a, rates_b, strict=True)]
    contrary = min(sum(d <= 0 for d in differences), sum(d >= 0 for d in differences))
    p_value = min(1.0, 2 * (contrary + 1) / (len(differences) + 1))
    return PairedTest(len(blocks), better, worse, central_95(differences), p_value)


class Comparison:
    """Both hypothesis sets were read `like` the reference.

    If either lacks an utterance, `mode` "strict" refuses, "present" compares on those that both
    have, and "all" counts its words as deleted.
    """

    def __init__(
        self,
        reference: Transcripts,
        a: Transcripts,
        b: Transcripts,
        rules: TextRules,
        mode: str = "strict",
    ) -> None:
        self.rules = rules
        self.left_out: list[str] = []
        if mode == "strict":
            _require_all(reference, a)
            _require_all(reference, b)
        elif mode == "present":
            absent = {*reference.absent_from(a), *reference.absent_from(b)}
            self.left_out = [reference.key(index) for index in sorted(absent)]
            if len(absent) == len(reference):
                raise KaldiPyError(f"no utterance of {reference.name} is in both systems")
            reference, a, b = (_without(side, set(self.left_out)) for side in (reference, a, b))
        self.a, self.b = ErrorRate(reference, a, rules, mode), ErrorRate(reference, b, rules, mode)
        self.difference = self.b.percent - self.a.percent
        columns = (*self.a.alignment.errors_and_words(), *self.b.alignment.errors_and_words())
        self.utterances = [Block(*row) for row in zip(reference.keys(), *columns, strict=True)]
        self.by_utterance = paired_test(self.utterances)
        self.speakers: list[Block] = []
        self.by_speaker: PairedTest | None = None

    def add_speakers(self, speaker_of: Mapping[str, str], name: str) -> None:
        """Test again with each speaker as a block, since one speaker's utterances err alike."""
        groups: dict[str, list[tuple[int, int, int, int]]] = {}
        for u in self.utterances:
            if u.key not in speaker_of:
                raise KaldiPyError("it has no speaker").within(name, u.key)
            counts = u.errors_a, u.words_a, u.errors_b, u.words_b
            groups.setdefault(speaker_of[u.key], []).append(counts)
        self.speakers = [
            Block(key, *map(sum, zip(*rows, strict=True))) for key, rows in groups.items()
        ]
        self.by_speaker = paired_test(self.speakers)

    @property
    def relative(self) -> float | None:
        """The difference in percent of A's rate."""
        return percent(self.difference, self.a.percent) if self.a.percent else None

    def changed(self) -> list[int]:
        """Indexes of the utterances whose error count changed, the largest change first."""
        indexes = [index for index, block in enumerate(self.utterances) if block.change]
        return sorted(indexes, key=lambda index: -abs(self.utterances[index].change))

    def as_dict(self) -> dict[str, Any]:
        def system(result: ErrorRate) -> dict[str, Any]:
            keys = {"missing": result.missing, "unreferenced": result.unreferenced}
            return {"name": result.alignment.hypothesis.name} | totals_dict(result.counts) | keys

        def test(found: PairedTest | None) -> dict[str, Any] | None:
            return asdict(found) | {"significant": found.significant} if found else None

        return {
            "rules": self.rules.as_dict(),
            "a": system(self.a),
            "b": system(self.b),
            "left_out": self.left_out,
            "difference": self.difference,
            "relative": self.relative,
            "by_utterance": test(self.by_utterance),
            "by_speaker": test(self.by_speaker),
            "speakers": list(map(vars, self.speakers)),
            "changed": [vars(self.utterances[index]) for index in self.changed()],
        }


def _without(side: Transcripts, keys: set[str]) -> Transcripts:
    lines = [side.line(index) for index, key in enumerate(side.keys()) if key not in keys]
    return Transcripts(b"\n".join(lines), side.name, side)


def _require_all(reference: Transcripts, hypothesis: Transcripts) -> None:
    if absent := [reference.key(index) for index in reference.absent_from(hypothesis)]:
        raise KaldiPyError(
            f"{hypothesis.name} lacks {len(absent)} of {len(reference)} utterances "
            f"({some_keys(absent)}); --mode present compares on those that both systems have, "
            "and --mode all counts the missing as deletions"
        )
