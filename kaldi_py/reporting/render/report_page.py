"""The report as a page."""

from __future__ import annotations

from typing import Any

from kaldi_py.reporting.diagnosis import Finding, Report
from kaldi_py.reporting.render import charts
from kaldi_py.reporting.render.page import PageWording, alignment_data, fill_page


def _marks(finding: Finding, report: Report) -> dict[str, Any]:
    """The mistake or the words that the list marks in a finding's utterances."""
    evidence = finding.evidence
    if finding.kind == "confusion":
        return {side: evidence[side] for side in ("reference", "hypothesis")}
    if finding.kind == "out_of_vocabulary" and report.out_of_vocabulary:
        return {"words": [word.word for word in report.out_of_vocabulary.commonest]}
    return {"words": list(evidence.get("words", ()))}


def report_page(report: Report, language: str = "en") -> bytes:
    say = PageWording(language, report.rules)
    index_of = {utterance.key: index for index, utterance in enumerate(report.utterances)}
    data = {
        "utterances": [(u.key, u.mark, alignment_data(u)) for u in report.utterances],
        "findings": [
            {
                "title": say.finding(finding)[0],
                "utterances": [index_of[key] for key in finding.utterances],
                **_marks(finding, report),
            }
            for finding in report.findings
        ],
        "breakdowns": [
            {
                "id": breakdown.name,
                "name": say.factor(breakdown.name),
                "labels": [group.label for group in breakdown.groups],
                "numeric": breakdown.numeric,
                "groupOf": breakdown.group_of,
            }
            for breakdown in report.breakdowns
        ],
    }
    return fill_page("report.html", say, report.rules, data, report=report, charts=charts)
