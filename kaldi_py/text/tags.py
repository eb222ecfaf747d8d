"""Tags: words such as `<unk>` and `[noise]`, which stand for an event and which nobody writes."""

from __future__ import annotations

from functools import cache

from kaldi_py.text.scripts import UNSPACED

TYPE_CHECKING = False
if TYPE_CHECKING:
    import regex


def _bracketed(opening: str, closing: str) -> str:
    """Where there are no spaces, only its length tells `[噪音]` from a sentence in brackets."""
    outside = rf"\s{opening}{closing}"
    return rf"{opening}(?:[^{outside}{UNSPACED}]+|[^{outside}]{{1,4}}){closing}"


# For the `regex` module. Braces and plus signs have other uses, so they must enclose a whole word.
TAG = "|".join(
    [
        _bracketed("<", ">"),
        _bracketed(r"\[", r"\]"),
        r"(?<!\S)(?:\{[\w-]+\}|\+\+[\w-]+\+\+)(?!\S)",
        r"(?i:!SIL\b)",
    ]
)
# Lexicons give these phones a word of the same name.
_PHONE_WORDS = ("SIL", "SPN", "NSN")


@cache
def _pattern() -> regex.Pattern[str]:
    import regex

    return regex.compile(TAG)


def is_tag(word: str) -> bool:
    """Whether the whole word is one: `<UNK>`, `[noise]`, `{breath}`, `++COUGH++`, `!SIL`."""
    return word.startswith(("<", "[", "{", "+", "!")) and bool(_pattern().fullmatch(word))


def is_unwritten(word: str) -> bool:
    """Whether a recogniser's word is a tag, or the name of a silence or noise phone."""
    return word in _PHONE_WORDS or is_tag(word)


def is_silence(word: str) -> bool:
    """Whether a recogniser's word stands for a pause, as `SIL`, `<sil>` and `[silence]` do."""
    return is_unwritten(word) and word.strip("<>[]{}+!").lower() in ("sil", "silence")
