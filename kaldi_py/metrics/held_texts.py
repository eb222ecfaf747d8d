"""Utterances that a Python program holds in lists or mappings, as `Transcripts`."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.sentences import as_lines, as_strings
from kaldi_py.text.transcripts import Transcripts

_BOM = "\ufeff"
_UNPAIRED = (str, Mapping, os.PathLike, Transcripts, set, frozenset, bytes)


def as_lists(sources: Sequence[Any]) -> list[list[str]]:
    """Checks that the sources pair up by position."""
    for source in sources:
        if type(source) is not list and isinstance(source, _UNPAIRED):
            raise TypeError(
                "give all the texts alike, as strings, lists, mappings or paths; "
                f"a {type(source).__name__} cannot be paired with the others"
            )
    lists = list(map(as_strings, sources))
    if len(set(map(len, lists))) > 1 or not lists[0] or len(lists) < 2:
        sizes = " and ".join(str(len(side)) for side in lists)
        raise KaldiPyError(f"references and hypotheses must pair up, but there are {sizes}")
    return lists


def from_lists(lists: Sequence[list[str]]) -> list[Transcripts]:
    return _keyed([enumerate(side) for side in lists])


def from_mappings(
    mappings: Sequence[Mapping[Any, Any]],
) -> tuple[list[Transcripts], Callable[[str], Hashable]]:
    """The transcripts, and a function from their utterance ids to the mappings' keys."""
    keys = dict.fromkeys(key for side in mappings for key in side)
    labels = {key: _label(key, number) for number, key in enumerate(keys)}
    sides = [zip(map(labels.get, m), as_strings(m.values()), strict=True) for m in mappings]
    return _keyed(sides), {label: key for key, label in labels.items()}.__getitem__


def _label(key: Hashable, number: int) -> str:
    """Any key will do, but one that is not a plain word needs a unique stand-in."""
    if isinstance(key, str) and key.isprintable() and " " not in key and key[:1] not in ("", "#"):
        return key
    return f"#{number}={'_'.join(ascii(key).split())}"


def _keyed(sides: Sequence[Iterable[tuple[object, str]]]) -> list[Transcripts]:
    names = ["the hypothesis"] if len(sides) == 2 else ["system A", "system B"]
    sets: list[Transcripts] = []
    for side, name in zip(sides, ["the reference", *names], strict=True):
        # A string read from a file may still start with the file's BOM.
        text = as_lines([f"{key} {text.removeprefix(_BOM)}" for key, text in side])
        sets.append(Transcripts(text, name, sets[0] if sets else None))
    return sets
