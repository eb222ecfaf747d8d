"""Makes an HTML page that needs no network. Users' text is only ever data in it."""

from __future__ import annotations

import unicodedata
from base64 import b64encode
from hashlib import sha256
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from kaldi_py import __version__
from kaldi_py.metrics.counts import percent
from kaldi_py.reporting.analysis.utterances import Utterance
from kaldi_py.reporting.render.wording import ASSETS, Wording
from kaldi_py.text.rules import TextRules

_SCRIPTS = ("matching.js", "utterances.js", "page.js")


def _runs_leftward(text: str) -> bool:
    return any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)


class PageWording(Wording):
    """Sets users' words apart, so that right-to-left ones do not reorder the sentence."""

    def quoted(self, text: str) -> str:
        # A sentence that is built into another has its words isolated already.
        return f"\u2068{text}\u2069" if _runs_leftward(text) and "\u2068" not in text else text


def alignment_data(utterance: Utterance, steps: str | None = None) -> tuple[str, str, str]:
    """One system's alignment as utterances.js reads it."""
    return steps or utterance.steps, " ".join(utterance.reference), " ".join(utterance.hypothesis)


def _view(**parameters: object) -> str:
    """The address of a view of the utterances, as page.js reads it."""
    return "#utterances?" + urlencode(parameters, errors="backslashreplace")


def fill_page(
    template: str, say: PageWording, rules: TextRules, data: dict[str, Any], **values: Any
) -> bytes:
    """`values` are for the template, and `data` for the scripts."""
    environment = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # A template is used once, so optimising it costs more than it saves.
        optimized=False,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": ",:"}
    environment.filters["figure"] = say.format_field
    environment.globals.update(values, say=say, text=say.catalogue, percent=percent, view=_view)
    script = "\n".join((ASSETS / name).read_text("utf-8") for name in _SCRIPTS)
    text = say.catalogue["browser"] | {"not_listed": say("not_listed")}
    page = environment.get_template(template).render(
        data={"text": text, "spaced": rules.unit != "char", "findings": [], **data},
        style=Markup((ASSETS / "page.css").read_text("utf-8")),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        version=__version__,
    )
    return page.encode(errors="backslashreplace")
