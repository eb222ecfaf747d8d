"""Utterance ids in messages."""

from __future__ import annotations

from kaldi_py.errors import printable

_NAMED_KEYS = 3


def some_keys(keys: list[str]) -> str:
    shown = ", ".join(map(printable, keys[:_NAMED_KEYS]))
    return shown + (", ..." if len(keys) > _NAMED_KEYS else "")
