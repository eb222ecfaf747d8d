"""An error rate as it is shown on a terminal."""

from __future__ import annotations

from collections.abc import Hashable

from kaldi_py.metrics.counts import kaldi_decimal
from kaldi_py.metrics.error_rate import ErrorRate, rate_line
from kaldi_py.metrics.text_causes import RULE_OF_CAUSE, TextCause
from kaldi_py.text.keys import some_keys

_CAUSE_NAMES = {"width": "Unicode width or form", "segmentation": "word segmentation"}


def counted(keys: list[Hashable]) -> str:
    return f"{len(keys)} ({some_keys(list(map(str, keys)))})"


def coverage_notes(result: ErrorRate) -> list[str]:
    notes = []
    if result.missing:
        fate = "counted as deletions" if result.mode == "all" else "left out"
        notes.append(f"Utterances with no hypothesis, {fate}: {counted(result.missing)}.")
    if result.unreferenced:
        notes.append(f"Not scored, for lack of a reference: {counted(result.unreferenced)}.")
    return notes


def cause_note(cause: TextCause, result: ErrorRate) -> str:
    *others, last = (_CAUSE_NAMES.get(name, name) for name in cause.causes)
    names = f"{', '.join(others)} and {last}" if others else last
    rules = [RULE_OF_CAUSE[name] for name in cause.causes if name in RULE_OF_CAUSE]
    options = [f"--{rule.replace('_', '-')}" for rule in rules]
    if cause.rules.unit != result.rules.unit:
        options.append(f"--unit {cause.rules.unit}")
    elif "segmentation" in cause.causes:
        options.append("--replace, with a table of the split words")
    return (
        f"Much of the error is {names}. Without that, the {cause.rules.rate_name} is "
        f"{kaldi_decimal(cause.percent)} [ {cause.errors} / {cause.words} ]; "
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
        str(result.rules),
        *coverage_notes(result),
    ]
    if result.cause:
        lines.append(cause_note(result.cause, result))
    return "".join(line + "\n" for line in lines)
