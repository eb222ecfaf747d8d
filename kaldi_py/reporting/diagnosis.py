"""The report as plain data, and the parts of it that an alignment alone gives."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from kaldi_py.metrics.counts import ErrorCounts
from kaldi_py.metrics.error_rate import ErrorRate
from kaldi_py.metrics.uncertainty import central_95, resampled_rates
from kaldi_py.reporting.analysis.factors import LENGTH, Factor
from kaldi_py.reporting.analysis.groups import Breakdown, breakdown
from kaldi_py.reporting.analysis.lattices import LatticeSummary
from kaldi_py.reporting.analysis.positions import Place, Zone, errors_by_place, zones
from kaldi_py.reporting.analysis.utterances import (
    Distribution,
    Utterance,
    aligned_utterances,
    distribution,
)
from kaldi_py.reporting.analysis.words import (
    Keywords,
    Mistake,
    OutOfVocabulary,
    WordCounts,
    keyword_scores,
    out_of_vocabulary,
)
from kaldi_py.text.rules import TextRules


@dataclass(frozen=True)
class Finding:
    """`kind` selects a sentence, which `evidence` fills in. `errors` are those it concerns."""

    kind: str
    look_at: tuple[str, ...]
    errors: int
    evidence: dict[str, Any]
    # The keys of the utterances that show it.
    utterances: list[str] = field(repr=False)


@dataclass(frozen=True)
class Note:
    """Something to know before quoting the rate."""

    kind: str
    evidence: dict[str, Any]


@dataclass(frozen=True)
class GridCell:
    lm_weight: int
    penalty: float
    percent: float


@dataclass(frozen=True)
class Grid:
    """`chosen_on` names the dev decode, if the cell is not just the best one here."""

    cells: list[GridCell]
    chosen: GridCell
    chosen_on: str | None


@dataclass
class Report:
    """Rates are in percent. A part is None if the input does not give it."""

    rules: TextRules
    counts: ErrorCounts
    # At 95%, by resampling utterances; None for a single one.
    interval: tuple[float, float] | None
    # Whether references with no hypothesis were left out.
    is_partial: bool
    # Only for the mixed rate.
    by_script: dict[str, ErrorCounts]
    commonest: dict[str, list[Mistake]]
    positions: list[Place]
    zones: dict[str, Zone]
    distribution: Distribution
    breakdowns: list[Breakdown]
    keywords: Keywords | None
    out_of_vocabulary: OutOfVocabulary | None
    utterances: list[Utterance] = field(repr=False)
    sources: dict[str, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    grid: Grid | None = None
    real_time_factor: float | None = None
    lattices: LatticeSummary | None = None

    def keys(self, wanted: Callable[[Utterance], object]) -> list[str]:
        """The keys of the utterances for which `wanted` is true."""
        return [utterance.key for utterance in self.utterances if wanted(utterance)]


def diagnose(
    result: ErrorRate,
    words: WordCounts,
    factors: Mapping[str, Factor],
    keywords: Mapping[str, str],
    lexicon: Collection[str] | None = None,
) -> Report:
    utterances = aligned_utterances(result.alignment)
    lengths = {utterance.key: str(utterance.words) for utterance in utterances}
    blocks = list(zip(*result.alignment.errors_and_words(), strict=True))
    return Report(
        rules=result.rules,
        counts=result.counts,
        interval=central_95(resampled_rates(blocks)) if len(blocks) > 1 else None,
        is_partial=bool(result.missing) and result.mode != "all",
        by_script=result.by_script if result.rules.unit == "mixed" else {},
        commonest=words.commonest(),
        positions=errors_by_place(utterances),
        zones=zones(utterances),
        distribution=distribution(utterances),
        breakdowns=[
            breakdown(name, values, utterances)
            for name, values in {**factors, LENGTH: lengths}.items()
        ],
        keywords=keyword_scores(utterances, keywords) if keywords else None,
        out_of_vocabulary=None if lexicon is None else out_of_vocabulary(utterances, lexicon),
        utterances=utterances,
    )
