"""The report as data for `json.dump`. docs/report.md describes the format."""

from __future__ import annotations

import math
from dataclasses import fields, is_dataclass
from typing import Any

from kaldi_py.metrics.error_rate import counts_dict, totals_dict
from kaldi_py.reporting.diagnosis import Finding, Report
from kaldi_py.reporting.render.wording import Wording

# Raised when a field changes its meaning or goes away.
FORMAT_VERSION = 1


def _plain(value: Any) -> Any:
    """JSON has no NaN or infinity, so a rate over no words is null."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if is_dataclass(value):
        # The fields that a repr leaves out are working data, and as long as the set.
        value = {field.name: getattr(value, field.name) for field in fields(value) if field.repr}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, (list, tuple)) else value


def as_dict(report: Report, language: str = "en") -> dict[str, Any]:
    say = Wording(language, report.rules)

    def finding(one: Finding) -> dict[str, Any]:
        return dict(zip(("title", "text"), say.finding(one), strict=True)) | vars(one)

    head = {
        "version": FORMAT_VERSION,
        "sources": report.sources,
        "rules": report.rules.as_dict(),
        **totals_dict(report.counts),
        "interval": report.interval,
        "by_script": {name: counts_dict(counts) for name, counts in report.by_script.items()},
        "findings": list(map(finding, report.findings)),
        "notes": [{"text": say.note(note)} | vars(note) for note in report.notes],
    }
    others = [field.name for field in fields(report) if field.repr and field.name != "counts"]
    rest = {name: getattr(report, name) for name in others if name not in head}
    if grid := report.grid:
        # An infinite beam is null here, as is that of best paths.
        rest["grid"] = vars(grid) | {"is_mbr": grid.mbr_beam is not None}
    return _plain(head | rest) | {"utterances": [one._asdict() for one in report.utterances]}
