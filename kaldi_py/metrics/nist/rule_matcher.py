"""Applies GLM rules to text, which they may match anywhere, even within a word."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.libc.string import memcmp
from cython.cimports.libcpp.vector import vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.text.formats.glm import GlmRule

# `text` is the old bytes with their context, of which `lead` bytes come before them.
Pattern = cython.struct(
    text=cython.p_const_char,
    length=cython.int,
    lead=cython.int,
    old_length=cython.int,
    following=cython.int,
)


@cython.final
@cython.cclass
class RuleMatcher:
    """Reads from left to right. At each byte the first rule that fits replaces what it matches."""

    case_sensitive: cython.bint
    texts: list[bytes]
    replacements: list[bytes]
    patterns: vector[Pattern]
    # The first rule that starts with each byte. The patterns chain on from there.
    first: vector[cython.int]
    sink: Sink

    def __init__(self, rules: list[GlmRule], case_sensitive: bool) -> None:
        self.case_sensitive, self.sink = case_sensitive, Sink()
        self.texts, self.replacements = [], []
        self.first.assign(256, -1)
        for rule in reversed(rules):
            text: bytes = rule.before + rule.old + rule.after
            text = text if case_sensitive else text.upper()
            lead: cython.int = len(rule.before)
            byte: cython.uchar = text[lead]
            self.patterns.push_back(Pattern(text, len(text), lead, len(rule.old), self.first[byte]))
            self.first[byte] = len(self.texts)
            self.texts.append(text)
            self.replacements.append(rule.new)

    def apply(self, text: bytes) -> bytes:
        compared: bytes = text if self.case_sensitive else text.upper()
        source: cython.p_const_char = text
        letters: cython.p_const_char = compared
        size: cython.Py_ssize_t = len(text)
        place: cython.Py_ssize_t = 0
        copied: cython.Py_ssize_t = 0
        while place < size:
            index = self.first[cython.cast(cython.uchar, letters[place])]
            while index >= 0:
                pattern = self.patterns.data() + index
                start = place - pattern.lead
                if (
                    0 <= start <= size - pattern.length
                    and letters[start] == pattern.text[0]
                    and not memcmp(letters + start, pattern.text, pattern.length)
                ):
                    self.sink.append(source + copied, place - copied)
                    self.sink.write(self.replacements[index])
                    copied = place + pattern.old_length
                    break
                index = pattern.following
            place = max(place + 1, copied)
        if not copied:
            return text
        self.sink.append(source + copied, size - copied)
        return self.sink.take()
