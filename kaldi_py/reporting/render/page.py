"""The report as one HTML page that needs no network. Users' text is only ever data in it."""

from __future__ import annotations

from base64 import b64encode
from hashlib import sha256
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from kaldi_py import __version__
from kaldi_py.metrics.counts import percent
from kaldi_py.reporting.diagnosis import Report
from kaldi_py.reporting.render import charts
from kaldi_py.reporting.render.wording import ASSETS, Wording


def _browser_data(report: Report, say: Wording) -> dict[str, Any]:
    """What page.js reads."""
    return {
        "text": say.catalogue["browser"],
        "spaced": report.rules.unit == "word",
        "utterances": [
            (u.key, u.mark, u.steps, " ".join(u.reference), " ".join(u.hypothesis))
            for u in report.utterances
        ],
        "breakdowns": [
            {
                "name": say.factor(breakdown.name),
                "labels": [group.label or say("not_listed") for group in breakdown.groups],
                "numeric": breakdown.numeric,
                "groupOf": breakdown.group_of,
            }
            for breakdown in report.breakdowns
        ],
    }


def as_page(report: Report, language: str = "en") -> bytes:
    say = Wording(language, report.rules)
    environment = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": ",:"}
    environment.filters["figure"] = say.format_field
    environment.globals.update(say=say, text=say.catalogue, percent=percent, charts=charts)
    script, style = ((ASSETS / name).read_text("utf-8") for name in ("page.js", "page.css"))
    page = environment.get_template("page.html").render(
        report=report,
        data=_browser_data(report, say),
        style=Markup(style),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        version=__version__,
    )
    return page.encode(errors="backslashreplace")
