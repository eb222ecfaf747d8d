"""From a reference and hypotheses to a report with its findings."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from kaldi_py.metrics.inputs import Inputs
from kaldi_py.metrics.text_causes import TextCause
from kaldi_py.reporting import notes
from kaldi_py.reporting.analysis.factors import SPEAKER, Factor, factor_files, read_factors
from kaldi_py.reporting.analysis.lexicon import keyword_units
from kaldi_py.reporting.analysis.words import WordCounts
from kaldi_py.reporting.diagnosis import Report, diagnose
from kaldi_py.reporting.findings import find_causes, text_finding
from kaldi_py.text.rules import TextRules

Path = str | os.PathLike[str]


class Tuning(NamedTuple):
    """The caller's say in how words are taken. None leaves each as it was tuned."""

    lmwt: float | None = None
    wip: float | None = None
    params_from: str | os.PathLike[str] | None = None
    decode_mbr: bool | None = None
    beam: float | None = None


class Measured(NamedTuple):
    """A report without its findings, and what they are sought in."""

    report: Report
    words: WordCounts
    cause: TextCause | None


def all_factors(data: Path | None, by: Iterable[str], encoding: str | None) -> dict[str, Factor]:
    """Those of a data directory and of more files, each read once."""
    files = [*(factor_files(os.fspath(data)) if data else ()), *by]
    return read_factors({os.path.realpath(path): path for path in files}.values(), encoding)


def measure_texts(
    inputs: Inputs, rules: TextRules, factors: Mapping[str, Factor], keywords: Sequence[str]
) -> Measured:
    """The files' own groups give way to `factors` of the same name."""
    result = inputs.error_rate(rules=rules)
    words = WordCounts(result.alignment)
    groups = sorted({**inputs.groups, **factors}.items(), key=lambda item: item[0] != SPEAKER)
    report = diagnose(result, words, dict(groups), keyword_units(keywords, rules))
    report.notes = [*notes.of_texts(result), *notes.unlisted(report)]
    report.findings = [text_finding(report, result, result.cause)] if result.cause else []
    return Measured(report, words, result.cause)


def with_findings(measure: Callable[[TextRules], Measured], rules: TextRules) -> Report:
    """Where the form of the text swamps the figures, other causes are sought without it."""
    report, words, cause = measure(rules)
    relaxed = report
    if cause and report.findings[0].kind == "text_form":
        relaxed, words, _ = measure(cause.rules.changed(unit=rules.unit))
        (finding,) = report.findings
        if "segmentation" not in cause.causes:
            # Another cell of the grid may be the best without it.
            evidence = finding.evidence | {"without": relaxed.counts.percent}
            errors = max(report.counts.errors - relaxed.counts.errors, 0)
            finding = replace(finding, errors=errors, evidence=evidence)
        left = {utterance.key: utterance.errors for utterance in relaxed.utterances}
        keys = report.keys_where(lambda utterance: utterance.errors > left[utterance.key])
        report.findings = [replace(finding, utterances=keys or finding.utterances)]
    report.findings += find_causes(relaxed, words)
    report.findings.sort(key=lambda finding: -finding.errors)
    return report
