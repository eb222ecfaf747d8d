"""What hubscr.pl does to both sides before it scores them: capitals, GLM rules and hyphens."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.nist.per_word import respell_words, spread
from kaldi_py.metrics.nist.rule_matcher import RuleMatcher
from kaldi_py.text.formats.trn import split_trn_line
from kaldi_py.text.segments import BRACE, CLOSING, HYPHEN, OPENING, Alternatives, TimedWord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from kaldi_py.text.formats.glm import Glm
    from kaldi_py.text.segments import Item


class TextFilter:
    """Rewrites the words of one kind of input: a `format` such as "stm", as "ref" or "hyp".

    `respell` runs before the rules. It makes capitals by default, which most GLMs expect.
    """

    def __init__(
        self,
        glm: Glm,
        format: str,
        side: str,
        respell: Callable[[bytes], bytes] = bytes.upper,
        split_hyphens: bool = True,
    ) -> None:
        self._matcher = RuleMatcher(glm.rules_for(format, side), glm.case_sensitive)
        self.format = format
        self._respell = respell
        self._split_hyphens = split_hyphens
        # What a CTM's words become: each its branches, and in `_plain` if that is one word.
        self._branches: dict[bytes, list[list[bytes]]] = {}
        self._plain: dict[bytes, bytes] = {}

    def rewrite(self, text: bytes) -> bytes:
        """Filter some words. Rules see a space at each end, and within each parenthesis."""
        text = self._respell(text)
        # Most words of a CTM are plain, and no rule touches them.
        if text.isalnum() and self._matcher.apply(padded := b" %b " % text) is padded:
            return text
        if OPENING in text or CLOSING in text:
            brackets = text.translate(None, _ALL_BUT_BRACKETS)
            if brackets.replace(b"()", b""):
                raise KaldiPyError("the parentheses of its optional words do not pair up")
            text = text.replace(b"(", b"( ").replace(b")", b" )")
        text = self._matcher.apply(b" %b " % text)
        if self._split_hyphens and HYPHEN in text:
            text = _without_inner_hyphens(text)
        if OPENING in text or CLOSING in text:
            text = _each_word_optional(text)
        return text.removeprefix(b" ").removesuffix(b" ")

    def rewrite_lines(self, text: bytes, name: str) -> bytes:
        """Filter the words of an STM, trn, Kaldi or plain text. Each line keeps its number."""
        lines = text.split(b"\n")
        for index, line in enumerate(lines):
            if line.startswith((b";;", b"**")) or not line.strip():
                lines[index] = b"" if self.format == "txt" else line
                continue
            try:
                head, words, tail = _around_words(line.split(), self.format)
                lines[index] = b" ".join((head + self.rewrite(words) + tail).split())
            except KaldiPyError as error:
                raise error.within(f"{name}: line {index + 1}") from None
        return b"\n".join(lines)

    def rewrite_timed(self, items: list[Item]) -> list[Item]:
        """Filter a CTM's words, each alone. The parts of a word share its time."""
        return respell_words(items, self._plain, self._rewrite_item)

    def _rewrite_item(self, item: Item) -> list[Item]:
        if isinstance(item, Alternatives):
            return [Alternatives([self.rewrite_timed(b) or [b"@"] for b in item.branches])]
        if not isinstance(item, TimedWord):
            return [item]
        if not (branches := self._branches.get(item.text)):
            text = self.rewrite(item.text)
            branches = ctm_branches(text) if BRACE in text else [text.split()]
            self._branches[item.text] = branches
        if len(branches) > 1:
            return [Alternatives([spread(words, item) or [b"@"] for words in branches])]
        if len(branches[0]) != 1:
            return spread(branches[0], item)
        self._plain[item.text] = branches[0][0]
        return self.rewrite_timed([item])


_ALL_BUT_BRACKETS = bytes(byte for byte in range(256) if byte not in b"()")


def ctm_branches(text: bytes) -> list[list[bytes]]:
    """Split a filtered CTM word as SCTK does, for which braces neither nest nor leave words out."""
    return [part.split() for part in text.replace(b"{", b" ").replace(b"}", b" ").split(b"/")]


def _around_words(fields: list[bytes], format: str) -> tuple[bytes, bytes, bytes]:
    """Split a line into what precedes its words, the words with a space at each end, the rest."""
    if format == "trn":
        if not (parts := split_trn_line(b" ".join(fields))):
            raise KaldiPyError("a trn line must end in (utterance-id)")
        return b"", b" " + parts[0], b"(%b)" % parts[1]
    count = {"stm": 5, "kaldi": 1}.get(format, 0)
    if format == "stm" and len(fields) > 5 and fields[5].startswith(b"<") and b">" in fields[5]:
        count = 6
    return b" ".join(fields[:count]), b" ".join([b"", *fields[count:], b""]), b""


def _without_inner_hyphens(text: bytes) -> bytes:
    """Make a space of each hyphen within a word. Those of fragments, as in `th-`, stay."""
    letters = bytearray(text)
    place = text.find(b"-", 1)
    while 0 < place < len(text) - 1:
        if letters[place - 1] not in b"( " and text[place + 1] not in b") ":
            letters[place] = ord(" ")
        place = text.find(b"-", place + 1)
    return bytes(letters)


def _each_word_optional(text: bytes) -> bytes:
    """Turn `( a b )` into `(a) (b)`, and close up the spaces within any parentheses."""
    head, *groups = text.split(b"(")
    for index, group in enumerate(groups):
        inside, bracket, rest = group.partition(b")")
        if inside[:1].isspace() and len(words := inside.split()) > 1:
            group = b") (".join(words) + inside[len(inside.rstrip()) :] + bracket + rest
        groups[index] = group.lstrip()
    *pieces, last = b"(".join([head, *groups]).split(b")")
    return b")".join([*(piece.rstrip() for piece in pieces), last])
