"""SRT and WebVTT subtitles, broken at pauses and at a readable length."""

from __future__ import annotations

import html
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

import webvtt

from kaldi_py.text.tags import is_silence, is_tag
from kaldi_py.transcription.render.joining import gaps, width

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from kaldi_py.transcription.utterance import TranscribedUtterance
    from kaldi_py.transcription.words import Word

_PAUSE_SECONDS = 0.5
_LONGEST_SECONDS = 7.0
# Within a long phrase, a pause of this length is worth a break at its very edge.
_BALANCE_SECONDS = 0.3
# SRT has no escapes, so what a player could take for markup becomes a character that looks alike.
_PLAIN_SRT = str.maketrans("<>", "\u2039\u203a")
_GREY = "::cue(.doubtful) { color: gray; }"
_CACHED_WORDS = 1 << 16


class _Layout:
    """Cuts one utterance into cues. A cue is the places of the words at which its lines break."""

    def __init__(self, words: Sequence[Word], line_width: int) -> None:
        self.spans = [word.span for word in words]
        self.spaces = gaps(words)
        self._line_width = line_width
        self._pauses = [0.0, *[round(b[0] - a[1], 3) for a, b in pairwise(self.spans)]]
        widths = [len(gap) + width(word.text) for gap, word in zip(self.spaces, words, strict=True)]
        self._columns = [0, *accumulate(widths)]

    def cues(self) -> Iterator[tuple[int, ...]]:
        breaks = [n for n, pause in enumerate(self._pauses) if pause >= _PAUSE_SECONDS]
        for first, end in pairwise([0, *breaks, len(self.spans)] if self.spans else ()):
            yield from self._split(first, end)

    def _width(self, first: int, end: int) -> int:
        return self._columns[end] - self._columns[first] - len(self.spaces[first])

    def _lines(self, first: int, end: int) -> tuple[int, ...] | None:
        """One line, or the two most even ones, or None if the words need more."""
        whole = self._width(first, end)
        if whole <= self._line_width:
            return first, end
        if whole > 2 * self._line_width + 1:
            return None
        longer, cut = min(
            (max(self._width(first, cut), self._width(cut, end)), cut)
            for cut in range(first + 1, end)
        )
        return (first, cut, end) if longer <= self._line_width else None

    def _split(self, first: int, end: int) -> Iterator[tuple[int, ...]]:
        """A phrase too long for one cue is split at the best pause near its middle, and so on."""
        count = end - first
        if count == 1:
            yield first, end
            return
        brief = self.spans[end - 1][1] - self.spans[first][0] <= _LONGEST_SECONDS
        if brief and (cue := self._lines(first, end)):
            yield cue
            return
        margin = max(1, count // 4)
        merits = [
            self._pauses[first + cut] - _BALANCE_SECONDS * abs(2 * cut / count - 1)
            for cut in range(margin, count - margin + 1)
        ]
        cut = first + margin + merits.index(max(merits))
        yield from self._split(first, cut)
        yield from self._split(cut, end)


def _plain_srt(text: str) -> str:
    """A tag such as `<UNK>` gets the square brackets that subtitles have for sounds."""
    if text.startswith(("<", "{")) and is_tag(text):
        text = f"[{text[1:-1]}]"
    # Some players resolve HTML's entities, and others take {\\...} for a styling command.
    text = text if html.unescape(text) == text else text.replace("&", "\uff06")
    return text.replace("{\\", "\uff5b\\").translate(_PLAIN_SRT)


@lru_cache(_CACHED_WORDS)
def _escaped(text: str, format: str) -> str:
    """Silence is shown as nothing.

    The library takes WebVTT text, and resolves its escapes on the way to SRT.
    """
    if is_silence(text):
        return ""
    return html.escape(_plain_srt(text) if format == "srt" else text, quote=False)


def _timed_lines(
    utterance: TranscribedUtterance, format: str, line_width: int, grey_below: float
) -> Iterator[tuple[tuple[float, float], float, list[str]]]:
    """Yield the span of each cue's first word, the cue's end, and its lines."""
    words = [word for word in utterance.words if _escaped(word.text, format)]
    texts = [_escaped(word.text, format) for word in words]
    for place, word in enumerate(words if grey_below else ()):
        if word.is_below(grey_below):
            texts[place] = f"<c.doubtful>{texts[place]}</c>"
    layout = _Layout(words, line_width)
    spaced = list(map(str.__add__, layout.spaces, texts, strict=True))
    for cue in layout.cues():
        lines = [texts[first] + "".join(spaced[first + 1 : end]) for first, end in pairwise(cue)]
        yield layout.spans[cue[0]], layout.spans[cue[-1] - 1][1], lines


def subtitles(
    utterances: Iterable[TranscribedUtterance],
    format: str,
    line_width: int = 42,
    grey_below: float = 0.0,
) -> str:
    """The "srt" or "vtt" file of one recording. A cue never spans two utterances."""
    cues = [cue for u in utterances for cue in _timed_lines(u, format, line_width, grey_below)]
    stamp = webvtt.models.Timestamp.from_seconds
    captions = [
        webvtt.Caption(str(stamp(start)), str(stamp(end)), lines)
        for (start, _), end, lines in sorted(cues, key=lambda cue: cue[0])
    ]
    styles = [webvtt.Style(_GREY)] if grey_below else []
    text = webvtt.WebVTT(captions=captions, styles=styles).to_string(format, keep_formatting=True)
    return text.rstrip("\n") + "\n\n" if text else ""
