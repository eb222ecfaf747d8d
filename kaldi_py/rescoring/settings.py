"""The options of rescoring, for the command, `kaldi_py.rescore` and `kaldi_py.Rescorer` alike."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from kaldi_py.errors import KaldiPyError, option

Path = str | os.PathLike[str]

NGRAM_WEIGHT, OTHER_WEIGHT = 1.0, 0.5
EFFORT, NBEST = 12, 50
# The LM weights at which paths are picked. A search suffers more from one too low than too high.
NBEST_LMWT, SEARCH_LMWT = 12.0, 15.0
_MOST_HYPOTHESES = 100_000


@dataclass(frozen=True)
class RescoreSettings:
    """What is None is as it was on `params_from`, or else has the default for the kind of model.

    weight: the new model's share. 1 for n-grams, and otherwise 0.5.
    add: whether the old model's costs stay whole, so that the new one's are added to them.
    mix, mix_weights: n-gram models to interpolate linearly with the new one, and their weights.
    effort: how many histories the search keeps at each word.
    nbest: rescore lists of this many word sequences instead of searching.
    search_lmwt: the LM weight at which the search, or the lists, pick paths.
    context: whether the model first reads the previous utterance of the recording.
    keep_case: whether a neural model reads the words as they are, with no case or marks restored.
    device: where a neural model runs. A GPU, if there is one.
    """

    weight: float | None = None
    add: bool | None = None
    mix: tuple[str, ...] = ()
    mix_weights: tuple[float, ...] | None = None
    effort: int | None = None
    nbest: int | None = None
    search_lmwt: float | None = None
    context: bool | None = None
    keep_case: bool | None = None
    device: str | None = None

    def __post_init__(self) -> None:
        if self.weight is not None and not 0 <= self.weight < math.inf:
            raise KaldiPyError(f"the weight must be a number from 0 up, not {self.weight:g}")
        for name, count in (("effort", self.effort), ("nbest", self.nbest)):
            if count is not None and not (0 < count <= _MOST_HYPOTHESES and count == int(count)):
                raise KaldiPyError(f"{option(name)} must be from 1 to {_MOST_HYPOTHESES}")
        if self.effort and self.nbest:
            raise KaldiPyError(f"give {option('effort')} or {option('nbest')}, not both")
        if self.search_lmwt is not None and not 1e-6 <= self.search_lmwt < 1e6:
            raise KaldiPyError(f"{option('search_lmwt')} must be a positive number")
        if self.mix_weights is not None and not self.mix:
            raise KaldiPyError(f"{option('mix_weights')} needs {option('mix')}")

    @staticmethod
    def names(models: Path | Sequence[Path]) -> tuple[str, ...]:
        """The value of `mix` for one file or several."""
        listed = [models] if isinstance(models, (str, os.PathLike)) else models
        return tuple(os.fspath(model) for model in listed)

    def as_record(self) -> dict[str, Any]:
        return asdict(self)

    def completed_by(self, tuned: dict[str, Any], dev: str) -> RescoreSettings:
        """With what is not given taken from the recorded settings of `dev`."""
        if not tuned and self.weight is None:
            raise KaldiPyError(f"{dev} was not made by rescoring, so it has no weight")
        mixed = tuned.get("mix", ())
        if tuned and self.mix_weights is None and len(mixed) != len(self.mix):
            raise KaldiPyError(
                f"{dev} was made with {' and '.join(mixed) or 'no model'} mixed in; "
                f"give the same as {option('mix')}"
            )
        names = ["weight", "add", "mix_weights", "search_lmwt", "context", "keep_case"]
        names += [] if self.effort or self.nbest else ["effort", "nbest"]
        taken: dict[str, Any] = {n: tuned.get(n) for n in names if getattr(self, n) is None}
        try:
            return replace(self, **taken)
        except TypeError:
            raise KaldiPyError(f"{dev}: the record is damaged") from None
