"""Scripts that are written without spaces between their words."""

from __future__ import annotations

from functools import cache

# Both are the insides of character classes, for the `regex` module.
# Fonts for rare Han characters put them in the private-use area.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Private_Use}ーｰ\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Their punctuation and the full-width forms, which bring their own margins.
_WIDE = r"\u3001-\u303f\uff01-\uff65"


@cache
def is_unspaced(character: str) -> bool:
    """Whether running text has no space between two such characters, punctuation included."""
    if character.isascii():
        return False
    import regex

    return bool(regex.match(f"[{UNSPACED}{_WIDE}]", character))
