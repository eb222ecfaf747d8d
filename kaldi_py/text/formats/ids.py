"""Whether the first words of lines are utterance ids, and ids that are the paths of audio files."""

from __future__ import annotations

import os
import re

# `1999`, `$7`, `3rd` and `10:30` may open a sentence. So may a word in Chinese with a digit in it.
_NUMERAL = re.compile(rb"\W*[1-9][0-9]{0,3}(?:[.,:/][0-9]+)*(?:st|nd|rd|th|s)?\W*|.*[\x80-\xff].*")
_DIGIT = re.compile(rb"[0-9]")
# So many lines that all start with a numeral are numbered.
_FEWEST_NUMBERED = 3
_PATH = re.compile(
    rb"(?:.*[/\\])?(.+?)(?:\.(?i:wav|flac|mp3|ogg|opus|m4a|aac|sph|pcm|mp4|webm|lab|rec))?(@.*)?"
)


def look_like_ids(words: list[bytes], weak: bool = True) -> bool:
    """Most have a digit or an underscore. With `weak`, numerals count too, if they run on."""
    marked = [w for w in words if len(w) > 1 and (b"_" in w or _DIGIT.search(w))]
    sure = [word for word in marked if b"_" in word or not _NUMERAL.fullmatch(word)]
    if 2 * len(sure) > len(words):
        return True
    numbered = [word for word in words if word[-1:].isdigit()]
    runs_on = len(set(numbered)) == len(words) >= _FEWEST_NUMBERED
    return weak and runs_on and 2 * len(marked) > len(words)


def file_stem(key: bytes) -> bytes:
    """`clips/u1.wav` is `u1`. What follows an `@` is an offset, and stays."""
    match = _PATH.fullmatch(key)
    return match[1] + (match[2] or b"") if match else key


def recording_key(path: str) -> bytes:
    """The file's name without its suffix. Whisper once kept the audio's, as in `talk.wav.srt`."""
    stem = os.path.splitext(os.path.basename(path).removesuffix(".gz"))[0]
    return file_stem(b"%20".join(os.fsencode(stem).split())) or b"%20"
