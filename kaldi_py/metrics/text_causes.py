"""Finds errors that lie in how the text is written, not in what was recognised."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.alignment_text import pair_counts
from kaldi_py.metrics.counts import percent
from kaldi_py.metrics.text_alignment import align_texts
from kaldi_py.table.text import is_utf8
from kaldi_py.text.rules import TextRules
from kaldi_py.text.transcripts import Transcripts
from kaldi_py.text.units import is_common_han, without_punctuation

# Shares of all errors: for causes to be reported together, and for one to be named among them.
_MUCH = 0.2
_SOME = 0.03
# Whisper's normaliser is what published rates rest on, so a smaller share is worth a word.
_MUCH_WORDING = 0.1
# Of a set with more utterances than the first, the second are diagnosed.
_LARGEST_WHOLE_SET = 3000
SAMPLE_SIZE = 600
# Chinese words average under two characters; at this many, the text is not segmented.
_LONGEST_WORDS = 3

Align = Callable[[TextRules], Alignment]


class TextCause(NamedTuple):
    """Without the `causes`, `errors` remain in `words` units of `rules`.

    `changes` are the rules that differ from those given. No rule rejoins split words of a script
    that is written with spaces; those errors are just left out. If `is_estimate`, the two counts
    are scaled up from a sample.
    """

    causes: tuple[str, ...]
    errors: int
    words: int
    rules: TextRules
    changes: dict[str, Any]
    is_estimate: bool = False

    @property
    def percent(self) -> float:
        return percent(self.errors, self.words)

    @property
    def options(self) -> list[str]:
        """The changes as the commands take them."""
        flags = ((f"--{rule.replace('_', '-')}", value) for rule, value in self.changes.items())
        return [flag if value is True else f"{flag} {value}" for flag, value in flags]

    def as_dict(self) -> dict[str, Any]:
        return self._asdict() | {"percent": self.percent, "rules": self.rules.as_dict()}


def _has_punctuation(text: str) -> bool:
    return any(without_punctuation(word) != word for word in text.split())


def _has_marks(text: str) -> bool:
    if text.isascii() or not any(unicodedata.category(c) in ("Mn", "Cf", "Lm") for c in set(text)):
        return False
    from kaldi_py.text.normalise.letters import mark_remover

    return mark_remover()(text) != text


def _has_traditional(text: str) -> bool:
    """GB 2312 has the usual simplified characters and no others."""
    han = "".join([c for c in set(text) if "\u4e00" <= c <= "\u9fff"])
    return len(han.encode("gb2312", "ignore")) < 2 * len(han)


class _Suspect(NamedTuple):
    """The rules that overlook a cause, and a quick test of the words in error for its signs."""

    changes: dict[str, Any]
    shows_in: Callable[[str], object]


_SUSPECTS = {
    "case": _Suspect({"ignore_case": True}, lambda text: text not in (text.lower(), text.upper())),
    "turkish-case": _Suspect({"ignore_case": True, "language": "tr"}, re.compile("[İı]").search),
    "punctuation": _Suspect({"ignore_punctuation": True}, _has_punctuation),
    "width": _Suspect({"nfkc": True}, lambda text: not unicodedata.is_normalized("NFKC", text)),
    "marks": _Suspect({"ignore_marks": True}, _has_marks),
    "traditional": _Suspect({"simplified": True}, _has_traditional),
    "pieces": _Suspect({"join_pieces": True}, lambda text: "▁" in text or "@" in text),
    "numbers": _Suspect({"numbers": "en"}, re.compile("[0-9]").search),
}
# A contraction, a numeral, a filler, or two spellings such as `colour color`.
_ENGLISH_WORDING = (
    r"(?i)['’]|\b(?:[0-9]|(?:hmm|mm|mhm|uh|um|gonna|wanna|mrs?)\b)"
    r"|\b(\w+)(?:ou?r|i[sz])(\w*) \1(?:ou?r|i[sz])\2\b"
)
_WHISPER_OVERLOOKS = ("case", "punctuation", "width", "numbers")


def text_cause(
    reference: Transcripts,
    hypothesis: Transcripts,
    rules: TextRules,
    alignment: Alignment,
    mode: str = "all",
) -> TextCause | None:
    """What explains much of the error in `align_texts(reference, hypothesis, rules, mode)`."""
    whole = alignment.counts
    if not whole.errors:
        return None
    if is_sampled := len(reference) > _LARGEST_WHOLE_SET:
        reference = reference.at(_scattered(len(reference)))
        hypothesis = hypothesis.shared_with(reference)
    if not is_utf8(reference.text) or not is_utf8(hypothesis.text):
        return None

    def align(rules: TextRules) -> Alignment:
        return align_texts(reference, hypothesis, rules, mode)

    try:
        given = align(rules) if is_sampled else alignment
        found = _diagnosis(rules, given, align) if given.counts.errors else None
    except KaldiPyError:
        return None  # Other rules may leave no words, or too many. That is no fault of the input.
    if not found or not found.causes:
        return None
    return found._replace(
        errors=round(found.errors * whole.errors / given.counts.errors),
        words=round(found.words * whole.words / given.counts.words),
        is_estimate=is_sampled,
    )


def _scattered(size: int) -> list[int]:
    """Steps of the golden ratio spread evenly, and fall in with no period of the data."""
    return sorted({int(n * 0.6180339887498949 % 1 * size) for n in range(SAMPLE_SIZE)})


def _diagnosis(rules: TextRules, given: Alignment, align: Align) -> TextCause:
    found, alignment = _spelling(rules, given, align)
    if rules.unit == "word" and found.errors and not rules.normalise:
        found, alignment = _wording(found, alignment, align, rules)
    if rules.unit == "word" and found.errors:
        found = _segmentation(found, alignment, align)
    return found


def _mistakes(alignment: Alignment) -> dict[str, int]:
    """The two words of each kind of error, as one text, and how often it occurs."""
    wrong = ((said, heard, n) for said, heard, n in pair_counts(alignment) if said != heard)
    return {(b"%b %b" % (said, heard)).decode(): n for said, heard, n in wrong}


def _share_showing(shows_in: Callable[[str], object], mistakes: dict[str, int]) -> float:
    if not shows_in(" ".join(mistakes)):
        return 0
    return sum(n for text, n in mistakes.items() if shows_in(text)) / sum(mistakes.values())


def _found(
    causes: Sequence[str], changes: dict[str, Any], rules: TextRules, alignment: Alignment
) -> TextCause:
    changes = {rule: value for rule, value in changes.items() if getattr(rules, rule) != value}
    counts = alignment.counts
    return TextCause(tuple(causes), counts.errors, counts.words, rules.changed(**changes), changes)


def _spelling(rules: TextRules, given: Alignment, align: Align) -> tuple[TextCause, Alignment]:
    """One cause can hide another, as in `Yes.` for `yes`. So start from all, and drop the idle."""
    mistakes = _mistakes(given)
    changes_of = {
        cause: suspect.changes
        for cause, suspect in _SUSPECTS.items()
        if not all(getattr(rules, rule) for rule in suspect.changes)
        and _share_showing(suspect.shows_in, mistakes) >= _SOME
    }
    if "numbers" in changes_of and any(map(is_common_han, "".join(mistakes))):
        changes_of["numbers"] = {"numbers": "zh"}

    def changes(causes: list[str]) -> dict[str, Any]:
        return {rule: value for cause in causes for rule, value in changes_of[cause].items()}

    def without(causes: list[str]) -> Alignment:
        return align(rules.changed(**changes(causes))) if causes else given

    errors, causes = given.counts.errors, list(changes_of)
    best = without(causes)
    if best.counts.errors > (1 - _MUCH) * errors:
        causes, best = [], given
    for cause in reversed(causes):
        others = [other for other in causes if other != cause]
        trial = without(others)
        if trial.counts.errors - best.counts.errors < _SOME * errors:
            causes, best = others, trial
    return _found(causes, changes(causes), rules, best), best


def _wording(
    found: TextCause, alignment: Alignment, align: Align, rules: TextRules
) -> tuple[TextCause, Alignment]:
    """Contractions, fillers and British spellings, which Whisper's normaliser overlooks."""
    mistakes = _mistakes(alignment)
    is_english = 2 * sum(map(str.isascii, mistakes)) > len(mistakes)
    if (
        not is_english
        or _share_showing(re.compile(_ENGLISH_WORDING).search, mistakes) < _MUCH_WORDING
    ):
        return found, alignment
    kept = (cause for cause in found.causes if cause not in _WHISPER_OVERLOOKS)
    changes = {rule: value for cause in kept for rule, value in _SUSPECTS[cause].changes.items()}
    changes["normalise"] = "whisper-english"
    trial = align(rules.changed(**changes))
    if trial.counts.errors > (1 - _MUCH_WORDING) * found.errors:
        return found, alignment
    return _found([*found.causes, "wording"], changes, rules, trial), trial


def _segmentation(found: TextCause, alignment: Alignment, align: Align) -> TextCause:
    causes = (*found.causes, "segmentation")
    share = _share_cut_wrongly(alignment)
    if unit := _unit_for_unspaced(alignment):
        rules = found.rules.changed(unit=unit)
        counts = align(rules).counts
        # A wrong word has a wrong character, unless it is only cut wrongly or is a whole phrase.
        unspaced = (
            counts.words > _LONGEST_WORDS * found.words and counts.percent < found.percent / 2
        )
        if share >= _MUCH or counts.errors <= (1 - _MUCH) * found.errors or unspaced:
            changes = found.changes | {"unit": unit}
            return TextCause(causes, counts.errors, counts.words, rules, changes)
    elif share >= _MUCH:
        return found._replace(causes=causes, errors=round(found.errors * (1 - share)))
    return found


def _unit_for_unspaced(alignment: Alignment) -> str | None:
    """The usual unit of the reference's script, if that is written without spaces."""
    text = alignment.reference.text
    if text.isascii():
        return None
    from kaldi_py.text.scripts import is_unspaced

    letters = set(text.decode())
    if any(map(is_common_han, letters)):
        return "mixed"
    return "char" if any(c.isalpha() and is_unspaced(c) for c in letters) else None


def _share_cut_wrongly(alignment: Alignment) -> float:
    """The share of errors in runs that spell the same on both sides, as `note book` does."""
    excused = 0
    for index in range(len(alignment)):
        steps = alignment.steps_of(index)
        if ("I" in steps or "D" in steps) and "S" in steps:
            pairs = alignment.pairs_of(index)
            for run in re.finditer("[SID]{2,}", steps):
                said, heard = zip(*pairs[run.start() : run.end()], strict=True)
                excused += len(run[0]) if b"".join(said) == b"".join(heard) else 0
    return excused / alignment.counts.errors
