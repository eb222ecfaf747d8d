"""A user's Python function or object as a model, with all that it returns checked."""

from __future__ import annotations

import importlib
import math
import os
import runpy
import sys
from collections.abc import Callable, Sequence
from typing import Any

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lm.interfaces import PrefixModel, SentenceModel, Words

_PREFIX_METHODS = ("start", "extend", "end")


def _called(name: str, call: Callable[[], Any]) -> Any:
    try:
        return call()
    except Exception as error:
        raise KaldiPyError(f"{name} raised {error!r}") from error


def _counted(name: str, values: Any, count: int) -> list[Any]:
    try:
        found = values.tolist() if hasattr(values, "tolist") else list(values)
        if len(found) == count:
            return found
    except TypeError:
        pass
    raise KaldiPyError(f"{name} gave {printable(repr(values), 40)}, not a list of {count} values")


def _scores(name: str, values: Any, subjects: Words) -> list[float]:
    scores = []
    for value, subject in zip(_counted(name, values, len(subjects)), subjects, strict=True):
        try:
            scores.append(float(value))
        except TypeError, ValueError:
            scores.append(math.nan)
        if not scores[-1] < math.inf:
            raise KaldiPyError(
                f"{name} gave {printable(repr(value), 40)} for '{printable(subject, 60)}', "
                "not a log-probability, which is one number"
            )
    return scores


class _UserSentenceModel(SentenceModel):
    """A callable from a list of words to a score, or an object with `score_batch`."""

    def __init__(self, model: Any, name: str) -> None:
        self.name = name
        self._score = getattr(model, "score_batch", lambda lists: list(map(model, lists)))

    def score_batch(
        self, sentences: Sequence[Words], contexts: Sequence[Words] | None = None
    ) -> list[float]:
        values = _called(self.name, lambda: self._score([list(words) for words in sentences]))
        return _scores(self.name, values, [" ".join(words) for words in sentences])


class _UserPrefixModel(PrefixModel):
    """An object with `start`, `extend` and `end`, which never gets an empty batch."""

    def __init__(self, model: Any, name: str) -> None:
        self._model, self.name = model, name

    def _call(self, method: str, *batches: Sequence[Any]) -> tuple[str, Any]:
        name = f"{self.name}.{method}"
        return name, _called(name, lambda: getattr(self._model, method)(*map(list, batches)))

    def start(self, contexts: Sequence[Words]) -> list[Any]:
        lists = [list(words) for words in contexts]
        return _counted(*self._call("start", lists), len(lists)) if lists else []

    def extend(self, prefixes: Sequence[Any], words: Words) -> tuple[list[Any], list[float]]:
        if not prefixes:
            return [], []
        name, result = self._call("extend", prefixes, words)
        try:
            extended, scores = result
        except TypeError, ValueError:
            raise KaldiPyError(f"{name} must return two lists: the states and the scores") from None
        return _counted(name, extended, len(words)), _scores(name, scores, words)

    def end(self, prefixes: Sequence[Any]) -> list[float]:
        return _scores(*self._call("end", prefixes), ["</s>"] * len(prefixes)) if prefixes else []

    def estimate(
        self, prefixes: Sequence[Any], choices: Sequence[Words]
    ) -> list[list[float]] | None:
        if not prefixes or not hasattr(self._model, "estimate"):
            return None
        name, rows = self._call("estimate", prefixes, choices)
        rows = _counted(name, rows, len(choices))
        return [_scores(name, row, words) for row, words in zip(rows, choices, strict=True)]


def user_model(model: Any, name: str = "") -> SentenceModel:
    """A function, an object with the methods of either kind of model, or a class of such."""
    name = name or getattr(model, "__name__", type(model).__name__)
    if isinstance(model, type):
        model = _called(name, model)
    missing = [method for method in _PREFIX_METHODS if not hasattr(model, method)]
    if not missing:
        return _UserPrefixModel(model, name)
    if callable(model) or hasattr(model, "score_batch"):
        return _UserSentenceModel(model, name)
    raise KaldiPyError(
        f"{name} is not callable, has no score_batch method, and of start, extend and end it "
        f"lacks {', '.join(missing)}"
    )


def import_model(reference: str) -> SentenceModel:
    """`reference` is `package.module:name` or `file.py:name`."""
    place, _, name = reference.rpartition(":")
    is_file = place.endswith(".py")
    sys.path.append(os.path.dirname(os.path.abspath(place)) if is_file else os.getcwd())
    try:
        members = runpy.run_path(place) if is_file else vars(importlib.import_module(place))
    except Exception as error:
        raise KaldiPyError(f"{place}: cannot load it: {error!r}") from error
    if name not in members:
        raise KaldiPyError(f"{place} has nothing named '{name}'")
    return user_model(members[name], reference)
