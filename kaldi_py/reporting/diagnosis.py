"""The report as plain data, and the parts of it that an alignment alone gives."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from kaldi_py.metrics.counts import ErrorCounts
from kaldi_py.metrics.error_rate import ErrorRate, rate_line
from kaldi_py.metrics.uncertainty import central_95, resampled_rates
from kaldi_py.native.parallel import Task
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
    lm_weight: float
    penalty: float
    percent: float


@dataclass(frozen=True)
class Grid:
    """`chosen_on` names the dev decode, if the cell is not just the best one here.

    `is_given` if the caller named the cell. `mbr_beam` is None for best paths.
    """

    cells: list[GridCell]
    chosen: GridCell
    chosen_on: str | None
    is_given: bool = False
    mbr_beam: float | None = None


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
    # Of a CTM's confidences, as sclite gives it.
    normalised_cross_entropy: float | None
    utterances: list[Utterance] = field(repr=False)
    sources: dict[str, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    out_of_vocabulary: OutOfVocabulary | None = None
    grid: Grid | None = None
    real_time_factor: float | None = None
    lattices: LatticeSummary | None = None
    # Of its sentences, in each of the renderings below.
    language: str = field(default="en", repr=False)

    @property
    def percent(self) -> float:
        return self.counts.percent

    def __str__(self) -> str:
        """The summary that the command prints."""
        from kaldi_py.reporting.render.terminal import as_summary

        return as_summary(self, self.language).removesuffix("\n")

    def __repr__(self) -> str:
        line = rate_line(self.rules.rate_name, self.counts)
        return f"<Report of {line}, with {len(self.findings)} findings>"

    def as_dict(self) -> dict[str, Any]:
        """Everything, ready for `json.dump`."""
        from kaldi_py.reporting.render.json_form import as_dict

        return as_dict(self, self.language)

    def page(self) -> bytes:
        """One HTML page that needs no network."""
        from kaldi_py.reporting.render.report_page import report_page

        return report_page(self, self.language)

    def keys_where(self, wanted: Callable[[Utterance], object]) -> list[str]:
        """The keys of the utterances for which `wanted` is true."""
        return [utterance.key for utterance in self.utterances if wanted(utterance)]


def diagnose(
    result: ErrorRate,
    words: WordCounts,
    factors: Mapping[str, Factor],
    keywords: Mapping[str, str],
) -> Report:
    blocks = list(zip(*result.alignment.errors_and_words(), strict=True))
    resampling = Task(resampled_rates, blocks).start()
    utterances = aligned_utterances(result.alignment)
    lengths = {utterance.key: str(utterance.words) for utterance in utterances}
    return Report(
        rules=result.rules,
        counts=result.counts,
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
        normalised_cross_entropy=result.cross_entropy,
        utterances=utterances,
        interval=central_95(resampling.result()) if len(blocks) > 1 else None,
    )
