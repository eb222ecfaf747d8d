"""SRT and WebVTT. A file is one text, since two files' cues seldom cover the same words."""

from __future__ import annotations

import re

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from kaldi_py.errors import KaldiPyError
from kaldi_py.text.segments import Segment

# Players take these for styling. Any other word in angle brackets, such as <unk>, is a word.
_NO_STYLING = re.compile(r"<(?!/?(?i:[biucv]|font|lang|ruby|rt)[\s.>]|\d)([^<>\s]+)>")
# Readings above Japanese words are not spoken twice, and {\pos(1,2)} only places the text.
_NOT_SPOKEN = re.compile(r"<rt>.*?(?:</rt>|(?=</ruby>))|\{\\[^{}]*\}")
# The sign of captions that roll up, where a cue first shows the last line of the one before.
_TIMED_WORD = re.compile(r"<\d\d:\d\d:\d\d\.\d+><c>")
_TIMES = re.compile(r"\s*\d+:\d\d:\d\d[.,]\d|.*\d\s*-->\s*\d")


def parse_subtitles(text: str, format: str) -> list[Segment]:
    if not text.strip():
        return [Segment(b"", [])]
    text = _NO_STYLING.sub(r"&lt;\1&gt;", text) if format == "vtt" else text
    lines = text.split("\n")
    # A line of spaces is blank, unless it opens a cue, as YouTube's do.
    lines = [
        line if "-->" in above else line.rstrip()
        for above, line in zip(["", *lines], lines, strict=False)
    ]
    try:
        subtitles = webvtt.from_buffer(lines, format=format)
    except MalformedFileError:
        opening = "WEBVTT" if format == "vtt" else "a cue's number, and then its times"
        raise KaldiPyError(f"line 1: the file must start with {opening}") from None
    except MalformedCaptionError as error:
        raise KaldiPyError(f"a cue is not valid: {error}") from None
    for issue in subtitles.parse_issues:
        if issue.message != "Cue without text":
            raise KaldiPyError(issue.message.lower()).within(f"line {issue.line}")
    words: list[bytes] = []
    rolls, shown = bool(_TIMED_WORD.search(text)), ""
    for cue in sorted(subtitles.captions, key=lambda cue: cue.start_in_seconds):
        # In SRT, a cue whose times are damaged would pass for more text of the cue before.
        if damaged := next(filter(_TIMES.match, cue.lines), None):
            raise KaldiPyError("the cue's times are not valid").within(_line_of(damaged, text))
        cue.lines = [
            _NO_STYLING.sub(r"&lt;\1&gt;", _NOT_SPOKEN.sub("", line)) for line in cue.lines
        ]
        parts = [part.strip() for part in cue.text.split("\n") if part.strip()]
        is_repeat = rolls and parts[:1] == [shown] and not _TIMED_WORD.search(cue.lines[0])
        shown = parts[-1] if parts else shown
        words += " ".join(parts[is_repeat:]).encode(errors="surrogateescape").split()
    return [Segment(b"", [*words])]


def _line_of(part: str, text: str) -> str:
    opening = re.split("[<>&]", part)[0]
    return f"line {text.count(chr(10), 0, max(text.find(opening), 0)) + 1}"
