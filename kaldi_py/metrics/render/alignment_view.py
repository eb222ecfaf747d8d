"""A reference above its hypothesis, in columns that line up on a terminal."""

from __future__ import annotations

import functools
import os
import unicodedata
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from kaldi_py.metrics.error_rate import Step

_COLOURS = {"S": "\x1b[33m", "D": "\x1b[31m", "I": "\x1b[32m"}
_PLAIN = "\x1b[0m"
_MARGIN = len("  ref  ")
# Controls, invisible marks and undecodable bytes.
_ESCAPED_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")

# The padded reference, hypothesis and letter of a step, and their width.
Column = tuple[str, str, str, int]


@functools.lru_cache(100_000)
def shown(word: str) -> tuple[str, int]:
    """A word made safe for a terminal, and the columns it takes."""
    if word.isascii() and word.isprintable():
        return word, len(word)
    from wcwidth import wcswidth

    escaped = (
        ascii(c)[1:-1] if unicodedata.category(c) in _ESCAPED_CATEGORIES else c for c in word
    )
    text = "".join(escaped)
    return text, wcswidth(text)


class AlignmentView(NamedTuple):
    colour: bool = False
    # Rows are wrapped to this many columns; 0 never wraps.
    width: int = 0

    @classmethod
    def for_output(cls, colour: str = "auto") -> AlignmentView:
        """To suit standard output. `colour` is auto, always or never."""
        terminal = os.isatty(1)
        able = terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        width = os.get_terminal_size(1).columns if terminal else 0
        return cls(able if colour == "auto" else colour == "always", width)

    def lines(self, steps: list[Step], name: str = "hyp") -> Iterator[str]:
        """Rows of three lines: reference, hypothesis, and a letter under each error."""
        columns = [_column(step, self.colour) for step in steps]
        first, used = 0, _MARGIN
        for index, (*_, width) in enumerate(columns if self.width else ()):
            if index > first and self.width < used + width:
                yield from _row_lines(columns[first:index], name)
                first, used = index, _MARGIN
            used += width + 1
        yield from _row_lines(columns[first:], name)


@functools.lru_cache(100_000)
def _column(step: Step, colour: bool) -> Column:
    width = max(shown(step.reference)[1], shown(step.hypothesis)[1], 1)

    def cell(word: str) -> str:
        text, columns = shown(word)
        if colour and step.kind in _COLOURS:
            text = _COLOURS[step.kind] + text + _PLAIN
        return text + " " * (width - columns)

    gap = "*" * width
    return (
        cell(step.reference or gap),
        cell(step.hypothesis or gap),
        cell(step.kind.strip("C")),
        width,
    )


def _row_lines(row: list[Column], name: str) -> Iterator[str]:
    for level, label in enumerate(("ref", name, "")):
        yield f"  {label:5}{' '.join(map(itemgetter(level), row))}".rstrip(" ")
