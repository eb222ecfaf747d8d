"""Filters the lines of a CTM as SCTK's scripts do, keeping their every byte."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.metrics.nist.filtering import ctm_branches
from kaldi_py.metrics.nist.per_word import bad_line, filter_lines
from kaldi_py.text.formats.ctm import BEGIN, END, OR
from kaldi_py.text.segments import CLOSING, OPENING, SLASH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.metrics.nist.filtering import TextFilter

_NUMERALS = b"0123456789.-"


def _seconds(field: bytes) -> float:
    return 0.0 if field == b"*" else float(field)


def lexical_words(text: bytes) -> bytes:
    """Keep, of the words that have a type in their seventh field, those of type `lex`."""
    lines = []
    for line in text.split(b"\n"):
        fields = line.split()
        if len(fields) < 7 or line.startswith(b";;"):
            lines.append(line)
        elif fields[6] == b"lex":
            lines.append(b" ".join(fields[: 5 if fields[5].upper() == b"NA" else 6]))
    return b"\n".join(lines)


def filter_ctm(text_filter: TextFilter, text: bytes, name: str) -> tuple[bytes, list[str]]:
    """Return the filtered CTM, and the lines in which a confidence and a word were confused.

    SCTK tells the two apart only after the rules have run, by counting fields and by looks.
    """
    misread = []
    known: dict[bytes, list[bytes]] = {}

    def new_words(word: bytes) -> list[bytes]:
        if word not in known:
            new = text_filter.rewrite(word)
            known[word] = new.replace(b"{", b" { ").replace(b"}", b" } ").split()
        return known[word]

    def one_word(word: bytes) -> bytes | None:
        if OPENING in word or CLOSING in word:
            return None  # It may be at fault, which takes its line to tell.
        if (new := text_filter.rewrite(word)).isalnum():
            return new
        words = new_words(word)
        return words[0] if len(words) == 1 and SLASH not in words[0] else None

    def new_lines(fields: list[bytes], line: bytes) -> list[bytes]:
        rest = fields[5:]
        words, confidence, lines = new_words(fields[4]) + rest, b"", []
        if len(words) == 1:
            lines = [b" ".join(fields[:4] + words)]
        elif words:
            confidence = b"" if words[-1].strip(_NUMERALS) else words.pop()
            lines = _timed_lines(fields, words, confidence)
        if rest != [confidence] and (rest or confidence):
            misread.append(printable(line))
        return lines

    def filter_line(line: bytes, number: int) -> bytes:
        try:
            lines = [line] if line.startswith(b";;") else new_lines(line.split(), line)
        except IndexError, ValueError:
            raise bad_line(name, number, line) from None
        except KaldiPyError as error:
            raise error.within(f"{name}: '{printable(line)}'") from None
        return b"\n".join([*lines, b""])

    return filter_lines(text, one_word, filter_line), misread


def _timed_lines(fields: list[bytes], words: list[bytes], confidence: bytes) -> list[bytes]:
    recording, channel, start, duration = fields[0], fields[1], *map(_seconds, fields[2:4])
    ending = confidence and b" " + confidence
    shape = b"%b %b %.3f %.3f %b%b"
    if len(words) == 1 and SLASH not in words[0]:
        return [shape % (recording, channel, start, duration, words[0], ending)]
    lines = []
    branches = ctm_branches(b" ".join(words).rstrip(b"/"))
    for index, branch in enumerate(branches):
        if len(branches) > 1:
            lines.append(b"%b %b * * %b" % (recording, channel, OR if index else BEGIN))
        share = duration / max(len(branch), 1)
        for place, word in enumerate(branch):
            lines.append(shape % (recording, channel, start + share * place, share, word, ending))
    return lines + [b"%b %b * * %b" % (recording, channel, END)] * (len(branches) > 1)
