"""Whether a stored text could be today's text, after a recipe's filter that we do not have."""

from __future__ import annotations

from kaldi_py.recipe.filters import is_markup

_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())


def is_tag_bytes(word: bytes) -> bool:
    return is_markup(word.decode(errors="surrogateescape"))


def words_by_key(text: bytes) -> dict[bytes, list[bytes]]:
    return {row[0]: row[1:] for row in map(bytes.split, text.split(b"\n")) if row}


def _vocabulary(utterances: dict[bytes, list[bytes]]) -> set[bytes]:
    return {word for words in utterances.values() for word in words}


def _letters(word: bytes) -> bytes:
    folded = word.decode(errors="surrogateescape").casefold().encode(errors="surrogateescape")
    return b"" if is_tag_bytes(word) else folded.translate(None, _PUNCTUATION)


def same_but_for_filters(text: bytes, stored: bytes, is_newer: bool) -> bool:
    """Tags, case, punctuation and spacing may differ, as filters commonly change them.

    Filters also drop and respell whole words, which a corrected rare word looks just like. So
    that is allowed only if the text's file is no newer than the stored one.
    """
    if text == stored:
        return True
    new, old = words_by_key(text), words_by_key(stored)
    if new.keys() != old.keys():
        return False
    in_new, in_old = _vocabulary(new), _vocabulary(old)
    letters = {word: _letters(word) for word in in_new | in_old}
    pairs = [(words, old[key]) for key, words in new.items() if words != old[key]]
    if all(
        b"".join(map(letters.__getitem__, a)) == b"".join(map(letters.__getitem__, b))
        for a, b in pairs
    ):
        return True
    # What a filter writes in a word's place may be a common word, so only one way is checked.
    return not is_newer and all(
        _is_subsequence([word for word in a if word in in_old], b) and not set(a) <= in_old
        for a, b in pairs
    )


def _is_subsequence(words: list[bytes], longer: list[bytes]) -> bool:
    rest = iter(longer)
    return all(word in rest for word in words)
