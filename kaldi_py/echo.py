"""The command line as Kaldi's tools repeat it, which is also the first line of a `wer_*` file."""

from __future__ import annotations


def _quote(word: str) -> str:
    if word and word.isascii() and all(c.isalnum() or c in "[]~#^_-+=:.,/" for c in word):
        return word
    if "'" in word and not any(char in word for char in '"`$\\'):
        return f'"{word}"'
    return "'" + word.replace("'", "'\\''") + "'"


def echo_line(words: list[str]) -> str:
    return "".join(_quote(word) + " " for word in words) + "\n"
