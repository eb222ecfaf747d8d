"""The results table as text, Markdown, CSV and JSON."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from kaldi_py.errors import printable
from kaldi_py.metrics.counts import kaldi_decimal

if TYPE_CHECKING:
    from kaldi_py.reporting.results.figures import Figure
    from kaldi_py.reporting.results.table import ResultsTable

# Each mark's word for a spreadsheet, and its meaning.
_MARKS = {
    "*": ("significant", "differs from {baseline}: p < 0.05, allowing for {comparisons}"),
    "t": ("tuned here", "tuned on the set that it reports, which flatters it"),
    "e": ("edge", "its best cell is on the edge of the grid"),
    "p": ("partial", "partial: utterances with no hypothesis are left out"),
    "s": ("sclite", "scored by sclite's rules"),
    "w": ("WER", "a word error rate"),
    "c": ("CER", "a character error rate"),
}
_FAILED = "failed"
_LONGEST_TEXT = 1000
# What a spreadsheet would take for a formula, a number, a date or a truth value.
_NOT_TEXT = re.compile(r"(?is)\s*[=+@-].*|[\d\s.,:/%$e+-]*\d%?|true|false")


def _marks(figure: Figure, table: ResultsTable) -> str:
    applies = {
        "*": figure.significant,
        "t": figure.tuned_here,
        "e": figure.edges,
        "p": figure.partial,
        "s": figure.source == "sclite",
        figure.measure[0]: figure.measure != table.measure and figure.source != "sclite",
    }
    return "".join(mark for mark, is_set in applies.items() if is_set)


def _cells(table: ResultsTable) -> dict[tuple[str, str], tuple[str, str]]:
    """Return the rate and the marks of each place that has a decode."""
    failed = {(problem.system, problem.test_set): (_FAILED, "") for problem in table.problems}
    figures = table.figures.items()
    return failed | {place: (kaldi_decimal(f.percent), _marks(f, table)) for place, f in figures}


def _remarks(table: ResultsTable) -> list[str]:
    figures = table.figures.values()
    used = {mark for _, marks in _cells(table).values() for mark in marks}
    count = sum(figure.p_value is not None for figure in figures)
    names = {"baseline": table.baseline, "comparisons": f"{count} comparison{'s' * (count != 1)}"}
    lines = [f"{m}  {meaning.format(**names)}" for m, (_, meaning) in _MARKS.items() if m in used]
    if table.baseline and "*" not in used:
        lines.append(
            "No difference from {baseline} is significant, over {comparisons}.".format(**names)
        )
    if table.tune_on:
        lines.append(f"Settings are those of each system's best cell on {table.tune_on}.")
    if unsaved := sum(figure.source == "memory" for figure in figures):
        lines.append(f"Scored in memory: {unsaved} of {len(figures)}.")
    if written := sum(figure.source == "written" for figure in figures):
        lines.append(f"Scored and written: {written} of {len(figures)}.")
    lines += table.notes
    return lines + [f"{problem.decode} {_FAILED}: {problem.reason}" for problem in table.problems]


def _safe(text: str) -> str:
    return printable(text, _LONGEST_TEXT)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(text)


def _aligned_rows(table: ResultsTable, quote: Callable[[str], str]) -> list[list[str]]:
    """Return the header and the rows, padded so that the rates line up."""
    cells = _cells(table)
    columns = [[f"%{table.measure.upper()}", *map(quote, table.systems)]]
    for name in table.test_sets:
        found = [cells.get((system, name), ("-", "")) for system in table.systems]
        longest = max(len(rate) for rate, _ in found)
        texts = (f"{rate:>{longest}} {marks and quote(marks)}".rstrip() for rate, marks in found)
        columns.append([quote(name), *texts])
    widths = [max(map(_width, column)) for column in columns]
    return [
        [text + " " * (width - _width(text)) for text, width in zip(row, widths, strict=True)]
        for row in zip(*columns, strict=True)
    ]


def _as_text(table: ResultsTable) -> str:
    lines = ["  ".join(row).rstrip() for row in _aligned_rows(table, _safe)]
    remarks = list(map(_safe, _remarks(table)))
    return "".join(line + "\n" for line in (lines + ["", *remarks] if remarks else lines))


def _markdown_text(text: str) -> str:
    """An underscore within a word is no emphasis, and most names have one."""
    return re.sub(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", _safe(text))


def _as_markdown(table: ResultsTable) -> str:
    header, *rows = _aligned_rows(table, _markdown_text)
    rule = ["-" * _width(name) for name in header]
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *rows)]
    remarks = [f"- {_markdown_text(remark)}" for remark in _remarks(table)]
    return "".join(line + "\n" for line in (lines + ["", *remarks] if remarks else lines))


def _spreadsheet_text(text: str) -> str:
    return "'" * bool(_NOT_TEXT.fullmatch(text)) + _safe(text)


def _as_csv(table: ResultsTable) -> str:
    """Each set has a column of rates and one of remarks, so that the rates stay numbers."""
    import csv
    import io

    cells = _cells(table)
    reasons = {(p.system, p.test_set): f"{_FAILED}: {_safe(p.reason)}" for p in table.problems}
    titles = (f"{name} {end}" for name in table.test_sets for end in (table.measure, "remarks"))
    rows = [["system", *map(_spreadsheet_text, titles)]]
    for system in table.systems:
        rows.append([_spreadsheet_text(system)])
        for place in ((system, name) for name in table.test_sets):
            rate, marks = cells[place] if place in table.figures else ("", "")
            rows[-1] += [rate, reasons.get(place) or ", ".join(_MARKS[m][0] for m in marks)]
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(rows)
    text = output.getvalue()
    # Excel takes a file for UTF-8 only by its BOM.
    return text if text.isascii() else f"\ufeff{text}"


def _as_json(table: ResultsTable) -> str:
    from kaldi_py.metrics.render.error_rate_json import as_json

    return as_json(table.as_dict()).decode() + "\n"


FORMATS = {"text": _as_text, "markdown": _as_markdown, "csv": _as_csv, "json": _as_json}
