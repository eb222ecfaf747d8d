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
_TIMES = re.compile(r"\s*\d+:\d\d:\d\d[.,]\d|.*\d\s*-->\s*\d")


def parse_subtitles(text: str, format: str) -> list[Segment]:
    if not text.strip():
        return [Segment(b"", [])]
    text = _NO_STYLING.sub(r"&lt;\1&gt;", text) if format == "vtt" else text
    try:
        subtitles = webvtt.from_buffer(text.split("\n"), format=format)
    except MalformedFileError:
        opening = "WEBVTT" if format == "vtt" else "a cue's number, and then its times"
        raise KaldiPyError(f"line 1: the file must start with {opening}") from None
    except MalformedCaptionError as error:
        raise KaldiPyError(f"a cue is not valid: {error}") from None
    for issue in subtitles.parse_issues:
        if issue.message != "Cue without text":
            raise KaldiPyError(issue.message.lower()).within(f"line {issue.line}")
    words = []
    for cue in sorted(subtitles.captions, key=lambda cue: cue.start_in_seconds):
        # In SRT, a cue whose times are damaged would pass for more text of the cue before.
        if damaged := next(filter(_TIMES.match, cue.lines), None):
            raise KaldiPyError("the cue's times are not valid").within(_line_of(damaged, text))
        cue.lines = [
            _NO_STYLING.sub(r"&lt;\1&gt;", _NOT_SPOKEN.sub("", line)) for line in cue.lines
        ]
        words += cue.text.encode(errors="surrogateescape").split()
    return [Segment(b"", [*words])]


def _line_of(part: str, text: str) -> str:
    opening = re.split("[<>&]", part)[0]
    return f"line {text.count(chr(10), 0, max(text.find(opening), 0)) + 1}"
