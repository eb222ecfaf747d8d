"""sclite's trn format: the words of an utterance, then its id in parentheses."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError
from kaldi_py.text.segments import Segment, format_words, parse_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from kaldi_py.text.segments import Item

COMMENT_MARKS = (b";;", b"**")


def is_content(line: bytes) -> bool:
    """Tell whether a line of a trn or STM file is neither blank nor a comment."""
    return bool(line.strip()) and not line.startswith(COMMENT_MARKS)


def split_trn_line(line: bytes) -> tuple[bytes, bytes] | None:
    """Return the text and what the last parentheses hold, or None if the line ends otherwise."""
    text, bracket, rest = line.rstrip().rpartition(b"(")
    return (text, rest[:-1]) if bracket and len(rest) > 1 and rest.endswith(b")") else None


def parse_trn(text: bytes, name: str, alternatives: bool = True) -> list[Segment]:
    """Read the segments in file order. Without `alternatives`, braces are parts of words.

    The key is all that the parentheses hold, which in Sphinx's output includes a score.
    """
    segments = []
    for number, line in enumerate(text.split(b"\n"), 1):
        if is_content(line):
            try:
                if not (parts := split_trn_line(line)):
                    raise KaldiPyError("a trn line must end in (utterance-id)")
                words: list[Item] = parse_words(parts[0]) if alternatives else [*parts[0].split()]
            except KaldiPyError as error:
                raise error.within(f"{name}: line {number}") from None
            segments.append(Segment(parts[1], words, line=number))
    return segments


def format_trn(segments: Iterable[Segment]) -> bytes:
    return b"".join(b"%b (%b)\n" % (format_words(s.words), s.key) for s in segments)
