"""Two systems on the same utterances: how they differ, and whether that could be chance."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from kaldi_py.errors import KaldiPyError, option, some_keys
from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.bootstrap import REPLICATIONS
from kaldi_py.metrics.counts import percent
from kaldi_py.metrics.error_rate import ErrorRate, beam_as_json, totals_dict
from kaldi_py.metrics.inputs import Inputs
from kaldi_py.metrics.uncertainty import central_95, resampled_rates
from kaldi_py.text.transcripts import Transcripts

JSON_VERSION = 1
# With fewer blocks that differ, the bootstrap is far too sure of itself.
FEWEST_CHANGES = 10


class Block(NamedTuple):
    """An utterance or a speaker. With alternatives or numerals, the word counts can differ."""

    key: str
    errors_a: int
    words_a: int
    errors_b: int
    words_b: int

    @property
    def change(self) -> int:
        return self.errors_b - self.errors_a


class PairedTest(NamedTuple):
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


def paired_blocks(a: Alignment, b: Alignment) -> list[Block]:
    """One for each utterance, of two alignments of the same utterances."""
    columns = (*a.errors_and_words(), *b.errors_and_words())
    return [Block(*row) for row in zip(a.keys(), *columns, strict=True)]


def paired_test(blocks: list[Block], replications: int = REPLICATIONS) -> PairedTest:
    better = sum(block.change < 0 for block in blocks)
    worse = sum(block.change > 0 for block in blocks)
    if better + worse < FEWEST_CHANGES:
        return PairedTest(len(blocks), better, worse)
    rates_a = resampled_rates([(block.errors_a, block.words_a) for block in blocks], replications)
    rates_b = resampled_rates([(block.errors_b, block.words_b) for block in blocks], replications)
    differences = [b - a for a, b in zip(rates_a, rates_b, strict=True)]
    contrary = min(sum(d <= 0 for d in differences), sum(d >= 0 for d in differences))
    p_value = min(1.0, 2 * (contrary + 1) / (len(differences) + 1))
    return PairedTest(len(blocks), better, worse, central_95(differences), p_value)


class Origin(NamedTuple):
    """How a decode's words were taken. A cell that was `tuned_here` flatters its rate."""

    lm_weight: float
    penalty: float
    mbr_beam: float | None
    tuned_here: bool
    chosen_on: str | None = None
    # The inputs that have changed since it was scored, so that it was scored again in memory.
    changed: tuple[str, ...] = ()


class Comparison:
    """The results `a` and `b`, and the tests of their difference.

    If either lacks an utterance, the mode "strict" refuses, "present" compares on those that both
    have, and "all" counts its words as deleted. `origins` has one for each system that is a decode.
    """

    def __init__(self, inputs: Inputs) -> None:
        reference, (a, b), mode = inputs.reference, inputs.hypotheses, inputs.mode or "strict"
        self.rules, self.names = inputs.rules, (a.name, b.name)
        self.origins: list[Origin | None] = [None, None]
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
        self.a, self.b = (ErrorRate(reference, s, self.rules, mode, inputs.key_of) for s in (a, b))
        inputs.describe(self.a, 0)
        inputs.describe(self.b, 1)
        self.difference = self.b.percent - self.a.percent
        self.utterances = paired_blocks(self.a.alignment, self.b.alignment)
        self.by_utterance = paired_test(self.utterances)
        self.speaker_of: dict[str, str] = {}
        self.speakers: list[Block] = []
        self.by_speaker: PairedTest | None = None

    def __str__(self) -> str:
        from kaldi_py.metrics.render.comparison_text import summary_lines

        return "\n".join(summary_lines(self))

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
        self.speaker_of = {u.key: speaker_of[u.key] for u in self.utterances}

    @property
    def conclusion(self) -> str:
        """One of same, few_changes, chance, better, and better_on_these_speakers."""
        test = self.by_utterance
        if not test.better + test.worse:
            return "same"
        if not test.significant:
            return "chance" if test.interval else "few_changes"
        holds = self.by_speaker is None or self.by_speaker.significant
        return "better" if holds else "better_on_these_speakers"

    @property
    def relative(self) -> float | None:
        """The difference in percent of A's rate."""
        return percent(self.difference, self.a.percent) if self.a.percent else None

    def changed(self) -> list[int]:
        """Indexes of the utterances whose error count changed, the largest change first."""
        indexes = [index for index, block in enumerate(self.utterances) if block.change]
        return sorted(indexes, key=lambda index: -abs(self.utterances[index].change))

    def as_dict(self) -> dict[str, Any]:
        from kaldi_py.metrics.render.comparison_text import verdict

        def system(result: ErrorRate, name: str, origin: Origin | None) -> dict[str, Any]:
            return {
                "name": name,
                **totals_dict(result.counts),
                "missing": result.missing,
                "unreferenced": result.unreferenced,
                "origin": origin and origin._asdict() | {"mbr_beam": beam_as_json(origin.mbr_beam)},
                "cross_entropy": result.cross_entropy,
                "notes": result.notes,
            }

        def test(found: PairedTest | None) -> dict[str, Any] | None:
            return found._asdict() | {"significant": found.significant} if found else None

        return {
            "version": JSON_VERSION,
            "rules": self.rules.as_dict(),
            "a": system(self.a, self.names[0], self.origins[0]),
            "b": system(self.b, self.names[1], self.origins[1]),
            "left_out": self.left_out,
            "difference": self.difference,
            "relative": self.relative,
            "by_utterance": test(self.by_utterance),
            "by_speaker": test(self.by_speaker),
            "speakers": [speaker._asdict() for speaker in self.speakers],
            "changed": [self.utterances[index]._asdict() for index in self.changed()],
            "conclusion": self.conclusion,
            "verdict": verdict(self),
        }


def _without(side: Transcripts, keys: set[str]) -> Transcripts:
    return side.at([index for index, key in enumerate(side.keys()) if key not in keys])


def _require_all(reference: Transcripts, hypothesis: Transcripts) -> None:
    if absent := [reference.key(index) for index in reference.absent_from(hypothesis)]:
        raise KaldiPyError(
            f"{hypothesis.name} lacks {len(absent)} of {len(reference)} utterances "
            f"({some_keys(absent)}); {option('mode', 'present')} compares on those that both "
            f"systems have, and {option('mode', 'all')} counts the missing as deletions"
        )
