"""An error rate as it is shown on a terminal."""

from __future__ import annotations

from collections.abc import Hashable

from kaldi_py.errors import option, some_keys
from kaldi_py.metrics.counts import kaldi_decimal
from kaldi_py.metrics.error_rate import ErrorRate, rate_line
from kaldi_py.metrics.text_causes import SAMPLE_SIZE, TextCause

_CAUSE_NAMES = {
    "turkish-case": "Turkish case",
    "width": "Unicode width or form",
    "marks": "vowel points or invisible characters",
    "traditional": "traditional against simplified characters",
    "pieces": "word pieces",
    "numbers": "numerals",
    "wording": "English contractions, fillers or spellings",
    "segmentation": "word segmentation",
}


def counted(keys: list[Hashable]) -> str:
    return f"{len(keys)} ({some_keys(list(map(str, keys)))})"


def coverage_notes(result: ErrorRate) -> list[str]:
    notes = []
    if result.missing:
        fate = "counted as deletions" if result.mode == "all" else "left out"
        notes.append(f"Utterances with no hypothesis, {fate}: {counted(result.missing)}.")
    if result.unreferenced:
        notes.append(f"Not scored, for lack of a reference: {counted(result.unreferenced)}.")
    return notes + result.notes


def cause_note(cause: TextCause) -> str:
    *others, last = (_CAUSE_NAMES.get(name, name) for name in cause.causes)
    names = f"{', '.join(others)} and {last}" if others else last
    options = [option(rule, value) for rule, value in cause.changes.items()]
    if "segmentation" in cause.causes and "unit" not in cause.changes:
        options.append(f"{option('replace')}, with a table of the split words")
    figure = f"{kaldi_decimal(cause.percent)} [ {cause.errors} / {cause.words} ]"
    if cause.is_estimate:
        figure = f"about {cause.percent:.1f}, by a sample of {SAMPLE_SIZE} utterances"
    return (
        f"Much of the error is {names}. Without that, the {cause.rules.rate_name} is {figure}; "
        f"use {' '.join(options)}."
    )


def summary(result: ErrorRate) -> str:
    counts, name = result.counts, result.rules.rate_name
    partial = " [PARTIAL]" if counts.missing and result.mode != "all" else ""
    lines = [rate_line(name, counts) + partial]
    if result.rules.unit == "mixed":
        lines += [f"  {rate_line(name, n)} {script}" for script, n in result.by_script.items()]
    lines += [
        f"%SER {kaldi_decimal(counts.sentence_percent)} "
        f"[ {counts.wrong_sentences} / {counts.sentences} ]",
        *([] if (entropy := result.cross_entropy) is None else [f"NCE {entropy:.3f}"]),
        str(result.rules),
        *coverage_notes(result),
    ]
    if result.cause:
        lines.append(cause_note(result.cause))
    if result.formats:
        lines.append(f"read as: {', '.join(dict.fromkeys(result.formats))}")
    return "".join(line + "\n" for line in lines)
