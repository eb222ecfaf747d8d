"""A reference above its hypothesis, in columns that line up on a terminal."""

from __future__ import annotations

import functools
import os
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from kaldi_py.metrics.error_rate import Step

_COLOURS = {"S": "\x1b[33m", "D": "\x1b[31m", "I": "\x1b[32m"}
_PLAIN = "\x1b[0m"
_MARGIN = len("  ref  ")
# Controls, invisible marks and undecodable bytes.
_ESCAPED_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")


@functools.lru_cache(100_000)
def shown(word: str) -> tuple[str, int]:
    """A word made safe for a terminal, and the columns it takes."""
    from wcwidth import wcswidth

    escaped = (
        ascii(c)[1:-1] if unicodedata.category(c) in _ESCAPED_CATEGORIES else c for c in word
    )
    text = "".join(escaped)
    return text, wcswidth(text)


@dataclass(frozen=True)
class AlignmentView:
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
        row: list[list[str]] = []
        used = _MARGIN
        for step in steps:
            width = max(shown(step.reference)[1], shown(step.hypothesis)[1], 1)
            if row and 0 < self.width < used + width:
                yield from _row_lines(row, name)
                row, used = [], _MARGIN
            texts = [word or "*" * width for word in step[1:]] + [step.kind.strip("C")]
            row.append([self._cell(text, width, step.kind) for text in texts])
            used += width + 1
        yield from _row_lines(row, name)

    def _cell(self, word: str, width: int, kind: str) -> str:
        text, columns = shown(word)
        if self.colour and kind in _COLOURS:
            text = _COLOURS[kind] + text + _PLAIN
        return text + " " * (width - columns)


def _row_lines(row: list[list[str]], name: str) -> Iterator[str]:
    for level, label in enumerate(("ref", name, "")):
        yield f"  {label:5}{' '.join(cells[level] for cells in row)}".rstrip(" ")
