"""A transcript as segments, which every format that holds more than a key and words reads into.

Text is bytes, as in `Transcripts`, so that any encoding passes. The records are plain classes,
since `typing` and `dataclasses` would cost the recipes' tools a third of their start-up.
"""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.text.timed_word import TimedWord as TimedWord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from kaldi_py.text.transcripts import Transcripts

    type Item = bytes | TimedWord | Alternatives

# NIST's spelling of "no word", as in `{ uh / @ }`.
NO_WORD = b"@"
MAX_NESTING = 50
# Python finds a byte in bytes much sooner by its number than as bytes.
BRACE, SLASH, OPENING, CLOSING, HYPHEN, _UNDERSCORE = b"{/()-_"


class _Record:
    __slots__: tuple[str, ...] = ()

    def _values(self) -> tuple[object, ...]:
        return tuple(getattr(self, name) for name in self.__slots__)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._values() == other._values()

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self._values()!r}"


class Alternatives(_Record):
    """Wordings of which any one may be taken: `{ can not / cannot }`. No branch is empty."""

    __slots__ = ("branches",)

    def __init__(self, branches: list[list[Item]]) -> None:
        self.branches = branches


class Segment(_Record):
    """A stretch of speech. What a format does not say is empty or None.

    Each of `words` is a bare spelling, a `TimedWord` or `Alternatives`. `labels` name the subsets
    that the segment belongs to, and `line` is where its file has it.
    """

    __slots__ = (
        "key", "words", "recording", "channel", "speaker", "start", "end", "labels", "line",
    )  # fmt: skip

    def __init__(
        self,
        key: bytes,
        words: list[Item],
        recording: bytes = b"",
        channel: bytes = b"",
        speaker: bytes = b"",
        start: float | None = None,
        end: float | None = None,
        labels: tuple[bytes, ...] = (),
        line: int = 0,
    ) -> None:
        self.key = key
        self.words = words
        self.recording = recording
        self.channel = channel
        self.speaker = speaker
        self.start = start
        self.end = end
        self.labels = labels
        self.line = line

    def with_words(self, words: list[Item]) -> Segment:
        place = self.recording, self.channel, self.speaker, self.start, self.end
        return Segment(self.key, words, *place, self.labels, self.line)


def spelling(word: bytes | TimedWord) -> bytes:
    return word if isinstance(word, bytes) else word.text


def every_word(items: Iterable[Item]) -> Iterator[bytes | TimedWord]:
    """Yield the words of all branches, in the order in which they are written."""
    for item in items:
        if isinstance(item, Alternatives):
            for branch in item.branches:
                yield from every_word(branch)
        else:
            yield item


def first_reading(items: Iterable[Item]) -> Iterator[bytes | TimedWord]:
    """Yield the words that are left when each of the alternatives takes its first branch."""
    for item in items:
        if isinstance(item, Alternatives):
            yield from (
                word for word in first_reading(item.branches[0]) if spelling(word) != NO_WORD
            )
        else:
            yield item


def respelled(items: Iterable[Item], spell: Callable[[bytes], list[bytes]]) -> list[Item]:
    """Replace each word by any number of words, which share its time equally."""
    result: list[Item] = []
    for item in items:
        if isinstance(item, bytes):
            result += spell(item)
        elif isinstance(item, TimedWord):
            parts = spell(item.text)
            start, share = item.start, (item.end - item.start) / max(len(parts), 1)
            share = item.duration if len(parts) == 1 else share
            for part in parts:
                result.append(TimedWord(part, start, share, item.confidence))
                start += share
        else:
            result.append(Alternatives([respelled(b, spell) or [NO_WORD] for b in item.branches]))
    return result


def as_transcripts(
    segments: Iterable[Segment], name: str, like: Transcripts | None = None
) -> Transcripts:
    """Keep only the key and the first reading of each segment. Keys must hold no spaces."""
    from kaldi_py.text.transcripts import Transcripts

    lines = [b" ".join([s.key, *map(spelling, first_reading(s.words))]) for s in segments]
    return Transcripts(b"\n".join(lines), name, like)


def parse_words(text: bytes) -> list[Item]:
    """Split NIST's notation into words and `{ a / b c / @ }`.

    As in sclite, a slash separates branches only within braces, and a branch with nothing in it
    is no branch. A brace within a word is a letter, as in Buckwalter's Arabic, unless a slash
    follows in the same word, as in text without spaces.
    """
    if BRACE not in text:
        return text.split()  # type: ignore[return-value]
    items: list[Item] = []
    # For each open brace: the items before it, and its finished branches.
    groups: list[tuple[list[Item], list[list[Item]]]] = []
    for word in text.split():
        if not groups and BRACE not in word:
            items.append(word)
            continue
        while word:
            if word.startswith(b"{"):
                if len(groups) == MAX_NESTING:
                    raise KaldiPyError(f"braces are nested over {MAX_NESTING} deep")
                groups.append((items, []))
                items, word = [], word[1:]
                continue
            length = len(word.partition(b"/")[0].partition(b"}")[0]) if groups else len(word)
            if 0 < (brace := word.find(b"{")) < length and SLASH in word[brace:]:
                items.append(word[:brace])
                word = word[brace:]
                continue
            if length:
                items.append(word[:length])
            mark, word = word[length : length + 1], word[length + 1 :]
            if mark:
                before, branches = groups[-1]
                branches += [items] if items else []
                items = []
            if mark == b"}":
                if not branches:
                    raise KaldiPyError("a pair of braces holds no words; write { @ } for none")
                items = groups.pop()[0]
                before.append(Alternatives(branches))
    if groups:
        raise KaldiPyError("its braces do not pair up")
    return items


def format_words(items: list[Item]) -> bytes:
    """Write the notation that `parse_words` reads."""
    try:
        return b" ".join(items)  # type: ignore[arg-type]
    except TypeError:  # They are not all bare words.
        pass
    words = [
        item
        if type(item) is bytes
        else b"{ %b }" % b" / ".join(map(format_words, item.branches))
        if type(item) is Alternatives
        else item.text  # type: ignore[union-attr]
        for item in items
    ]
    return b" ".join(words)


def parse_number(field: bytes, what: str) -> float:
    """Read a finite number, or say which field is not one."""
    try:
        number = float(field)
        if number - number == 0 and _UNDERSCORE not in field:
            return number
    except ValueError:
        pass
    raise KaldiPyError(f"the {what} '{printable(field)}' is not a number")
