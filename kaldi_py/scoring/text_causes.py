"""Finds errors that lie in how the text is written, not in what was recognised."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Any

from kaldi_py.scoring.alignment import Alignment
from kaldi_py.scoring.counts import percent
from kaldi_py.scoring.text_alignment import NoWordsError, align_texts
from kaldi_py.scoring.text_rules import TextRules
from kaldi_py.scoring.transcripts import Transcripts
from kaldi_py.scoring.units import script_of
from kaldi_py.table.text import is_utf8

# Shares of all errors: for causes to be reported together, and for one to be named among them.
_MUCH = 0.2
_SOME = 0.03
RULE_OF_CAUSE = {"case": "ignore_case", "punctuation": "ignore_punctuation", "width": "nfkc"}
_ERROR_RUN = re.compile("[SID]{2,}")


@dataclass(frozen=True)
class TextCause:
    """`causes` are among case, punctuation, width (and Unicode form), and segmentation.

    Without them, `errors` remain in `words` units of `rules`. No rule rejoins split words of a
    script that is written with spaces; those errors are just left out.
    """

    causes: tuple[str, ...]
    errors: int
    words: int
    rules: TextRules

    @property
    def percent(self) -> float:
        return percent(self.errors, self.words)

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"percent": self.percent, "rules": self.rules.as_dict()}


def text_cause(
    reference: Transcripts,
    hypothesis: Transcripts,
    rules: TextRules,
    alignment: Alignment,
    mode: str = "all",
) -> TextCause | None:
    """What explains much of the error in `align_texts(reference, hypothesis, rules, mode)`."""
    errors = alignment.counts.errors
    if not errors or not is_utf8(reference.text) or not is_utf8(hypothesis.text):
        return None

    def relaxed(causes: list[str]) -> TextRules:
        return replace(rules, **{RULE_OF_CAUSE[cause]: True for cause in causes})  # type: ignore[arg-type]

    def aligned(causes: list[str]) -> Alignment:
        try:
            return (
                align_texts(reference, hypothesis, relaxed(causes), mode) if causes else alignment
            )
        except NoWordsError:
            return alignment

    # One cause can hide another, as in `Yes.` for `yes`. So start from all, and drop the idle.
    causes = [cause for cause, rule in RULE_OF_CAUSE.items() if not getattr(rules, rule)]
    best = aligned(causes)
    if best.counts.errors > (1 - _MUCH) * errors:
        causes, best = [], alignment
    for cause in reversed(causes):
        others = [other for other in causes if other != cause]
        if (trial := aligned(others)).counts.errors - best.counts.errors < _SOME * errors:
            causes, best = others, trial

    found = TextCause(tuple(causes), best.counts.errors, best.counts.words, relaxed(causes))
    if rules.unit == "word" and found.errors:
        found = _by_character(reference, hypothesis, found, mode) or _rejoined(best, found) or found
    return found if found.causes else None


def _by_character(
    reference: Transcripts, hypothesis: Transcripts, found: TextCause, mode: str
) -> TextCause | None:
    """Han text, where a wrong word has at least one wrong character unless it is just cut wrongly.

    With no spaces on either side, a "word" is a sentence, and only the rates show that.
    """
    if reference.first_using(lambda word: script_of(word.decode()) == "Han") is None:
        return None
    rules = replace(found.rules, unit="mixed")
    counts = align_texts(reference, hypothesis, rules, mode).counts
    if counts.errors > (1 - _MUCH) * found.errors and counts.percent > found.percent / 2:
        return None
    return TextCause((*found.causes, "segmentation"), counts.errors, counts.words, rules)


def _rejoined(alignment: Alignment, found: TextCause) -> TextCause | None:
    """Runs of errors that spell the same on both sides, as `note book` for `notebook`."""
    excused = 0
    for index in range(len(alignment)):
        runs = [run for run in _ERROR_RUN.finditer(alignment.steps_of(index)) if "S" in run[0]]
        pairs = alignment.pairs_of(index) if runs else []
        for run in runs:
            said, heard = zip(*pairs[run.start() : run.end()], strict=True)
            excused += len(run[0]) if b"".join(said) == b"".join(heard) else 0
    if excused < _MUCH * found.errors:
        return None
    return replace(found, causes=(*found.causes, "segmentation"), errors=found.errors - excused)
