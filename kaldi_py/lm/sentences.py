"""The interface of the models that score whole sentences, and Python functions as such models."""

from __future__ import annotations

import importlib
import math
import os
import runpy
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from kaldi_py.errors import KaldiPyError, printable


class SentenceModel(ABC):
    name: str

    @abstractmethod
    def score_batch(self, sentences: Sequence[Sequence[str]]) -> list[float]:
        """Natural-log probabilities; minus infinity rules a sentence out."""

    def ignores(self, word: str) -> bool:
        """Whether the word is left out of what the model reads."""
        return False

    def lacks(self, word: str) -> bool:
        return False


class FunctionModel(SentenceModel):
    """A callable from a list of words to a log-probability, or an object with `score_batch`."""

    def __init__(self, function: Any, name: str = "") -> None:
        self.name = name or getattr(function, "__name__", type(function).__name__)
        if not callable(function) and not hasattr(function, "score_batch"):
            raise KaldiPyError(f"{self.name} is not callable and has no score_batch method")
        self._function = function

    def score_batch(self, sentences: Sequence[Sequence[str]]) -> list[float]:
        lists = [list(words) for words in sentences]
        batched = getattr(self._function, "score_batch", None)
        try:
            scores = list(batched(lists) if batched else map(self._function, lists))
        except Exception as error:
            raise KaldiPyError(f"{self.name} raised {error!r}") from error
        if len(scores) != len(lists):
            raise KaldiPyError(f"{self.name} gave {len(scores)} scores for {len(lists)} sentences")
        return list(map(self._checked, scores, sentences))

    def _checked(self, score: Any, words: Sequence[str]) -> float:
        try:
            if float(score) < math.inf:
                return float(score)
        except (TypeError, ValueError):
            pass
        raise KaldiPyError(
            f"{self.name} gave {printable(repr(score), 40)} for '{printable(' '.join(words), 60)}'"
            ", not a log-probability (a function takes one list of words and returns one number)"
        )


def import_model(reference: str) -> FunctionModel:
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
    return FunctionModel(members[name], reference)
