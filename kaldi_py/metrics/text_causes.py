"""Finds errors that lie in how the text is written, not in what was recognised."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.counts import percent
from kaldi_py.metrics.text_alignment import align_texts
from kaldi_py.table.text import is_utf8
from kaldi_py.text.rules import TextRules
from kaldi_py.text.transcripts import Transcripts
from kaldi_py.text.units import script_of, without_punctuation

# Shares of all errors: for causes to be reported together, and for one to be named among them.
_MUCH = 0.2
_SOME = 0.03
RULE_OF_CAUSE = {"case": "ignore_case", "punctuation": "ignore_punctuation", "width": "nfkc"}
# So many wrong utterances show whether words are often cut wrongly.
_SAMPLE = 2000
# Chinese words average under two characters; at this many, the text is not segmented.
_LONGEST_WORDS = 3

Align = Callable[[TextRules], Alignment]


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
    if not alignment.counts.errors or not is_utf8(reference.text) or not is_utf8(hypothesis.text):
        return None

    def align(rules: TextRules) -> Alignment:
        return align_texts(reference, hypothesis, rules, mode)

    try:
        found, alignment = _spelling(rules, alignment, align)
        if rules.unit == "word" and found.errors:
            found = _segmentation(found, alignment, align)
    except KaldiPyError:
        return None  # Other rules may leave no words, or too many. That is no fault of the input.
    return found if found.causes else None


def _spelling(rules: TextRules, given: Alignment, align: Align) -> tuple[TextCause, Alignment]:
    """One cause can hide another, as in `Yes.` for `yes`. So start from all, and drop the idle."""

    def relaxed(causes: list[str]) -> TextRules:
        changes: dict[str, Any] = {RULE_OF_CAUSE[cause]: True for cause in causes}
        return replace(rules, **changes)

    errors = given.counts.errors
    causes = [cause for cause, rule in RULE_OF_CAUSE.items() if not getattr(rules, rule)]
    best = align(relaxed(causes)) if causes and _spellings_vary(given) else given
    if best.counts.errors > (1 - _MUCH) * errors:
        causes, best = [], given
    for cause in reversed(causes):
        others = [other for other in causes if other != cause]
        trial = align(relaxed(others)) if others else given
        if trial.counts.errors - best.counts.errors < _SOME * errors:
            causes, best = others, trial
    return TextCause(tuple(causes), best.counts.errors, best.counts.words, relaxed(causes)), best


def _spellings_vary(alignment: Alignment) -> bool:
    """A quick look at the distinct words, which spares clean text a second alignment."""
    vocabulary = alignment.reference.vocabulary
    text = vocabulary.joined().decode()
    folded = unicodedata.normalize("NFKC", text).casefold()
    return without_punctuation(folded) != folded or len(set(folded.split())) < vocabulary.size


def _segmentation(found: TextCause, alignment: Alignment, align: Align) -> TextCause:
    causes = (*found.causes, "segmentation")
    wrong = [index for index, errors in enumerate(alignment.errors_and_words()[0]) if errors]
    share = _share_cut_wrongly(alignment, wrong[:: len(wrong) // _SAMPLE + 1])
    if alignment.reference.first_using(lambda word: script_of(word.decode()) == "Han") is not None:
        rules = replace(found.rules, unit="mixed")
        counts = align(rules).counts
        # A wrong word has a wrong character, unless it is only cut wrongly or is a whole phrase.
        unspaced = (
            counts.words > _LONGEST_WORDS * found.words and counts.percent < found.percent / 2
        )
        if share >= _MUCH or counts.errors <= (1 - _MUCH) * found.errors or unspaced:
            return TextCause(causes, counts.errors, counts.words, rules)
    elif share >= _MUCH:
        left = round(found.errors * (1 - _share_cut_wrongly(alignment, wrong)))
        return replace(found, causes=causes, errors=left)
    return found


def _share_cut_wrongly(alignment: Alignment, indexes: list[int]) -> float:
    """The share of errors in runs that spell the same on both sides, as `note book` does."""
    errors = excused = 0
    for index in indexes:
        pairs = alignment.pairs_of(index)
        for run in re.finditer("[SID]+", alignment.steps_of(index)):
            said, heard = zip(*pairs[run.start() : run.end()], strict=True)
            errors += len(run[0])
            excused += len(run[0]) if b"".join(said) == b"".join(heard) else 0
    return excused / errors
