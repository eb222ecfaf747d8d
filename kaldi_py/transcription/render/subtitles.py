"""SRT and WebVTT subtitles, broken at pauses and at a readable length."""

from __future__ import annotations

import html
from itertools import accumulate
from typing import TYPE_CHECKING

import webvtt

from kaldi_py.text.tags import is_silence, is_tag
from kaldi_py.transcription.render.joining import gaps, running_text, width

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


def _pause_before(words: Sequence[Word], index: int) -> float:
    return round(words[index].span[0] - words[index - 1].span[1], 3)


def _phrases(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    first = 0
    for end in range(1, len(words) + 1):
        if end == len(words) or _pause_before(words, end) >= _PAUSE_SECONDS:
            yield words[first:end]
            first = end


def _lines(words: Sequence[Word], line_width: int) -> list[Sequence[Word]] | None:
    """One line, or the two most even ones, or None if the words need more."""
    spaces = gaps(words)
    widths = (len(space) + width(word.text) for space, word in zip(spaces, words, strict=True))
    ends = list(accumulate(widths))
    if len(words) == 1 or ends[-1] <= line_width:
        return [words]
    longer, cut = min(
        (max(ends[cut - 1], ends[-1] - ends[cut - 1] - len(spaces[cut])), cut)
        for cut in range(1, len(words))
    )
    return [words[:cut], words[cut:]] if longer <= line_width else None


def _cues(phrase: Sequence[Word], line_width: int) -> Iterator[list[Sequence[Word]]]:
    """A phrase too long for one cue is split at the best pause near its middle, and so on."""
    count = len(phrase)
    brief = count == 1 or phrase[-1].span[1] - phrase[0].span[0] <= _LONGEST_SECONDS
    if brief and (lines := _lines(phrase, line_width)):
        yield lines
        return
    margin = max(1, count // 4)
    cut = max(
        range(margin, count - margin + 1),
        key=lambda cut: _pause_before(phrase, cut) - _BALANCE_SECONDS * abs(2 * cut / count - 1),
    )
    yield from _cues(phrase[:cut], line_width)
    yield from _cues(phrase[cut:], line_width)


def _plain_srt(text: str) -> str:
    """A tag such as `<UNK>` gets the square brackets that subtitles have for sounds."""
    if text.startswith(("<", "{")) and is_tag(text):
        text = f"[{text[1:-1]}]"
    # Some players resolve HTML's entities, and others take {\\...} for a styling command.
    text = text if html.unescape(text) == text else text.replace("&", "\uff06")
    return text.replace("{\\", "\uff5b\\").translate(_PLAIN_SRT)


def _marked_up(word: Word, grey_below: float, format: str) -> str:
    # The library takes WebVTT text, and resolves its escapes on the way to SRT.
    text = html.escape(_plain_srt(word.text) if format == "srt" else word.text, quote=False)
    return f"<c.doubtful>{text}</c>" if word.is_below(grey_below) else text


def subtitles(
    utterances: Iterable[TranscribedUtterance],
    format: str,
    line_width: int = 42,
    grey_below: float = 0.0,
) -> str:
    """The "srt" or "vtt" file of one recording. A cue never spans two utterances."""
    cues = [
        cue
        for utterance in utterances
        for phrase in _phrases([w for w in utterance.words if not is_silence(w.text)])
        for cue in _cues(phrase, line_width)
    ]
    captions = []
    for lines in sorted(cues, key=lambda lines: lines[0][0].span):
        start, end = lines[0][0].span[0], lines[-1][-1].span[1]
        stamps = (str(webvtt.models.Timestamp.from_seconds(time)) for time in (start, end))
        texts = [
            running_text(line, [_marked_up(word, grey_below, format) for word in line])
            for line in lines
        ]
        captions.append(webvtt.Caption(next(stamps), next(stamps), texts))
    styles = [webvtt.Style(_GREY)] if grey_below else []
    text = webvtt.WebVTT(captions=captions, styles=styles).to_string(format, keep_formatting=True)
    return text.rstrip("\n") + "\n\n" if text else ""
