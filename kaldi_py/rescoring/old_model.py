"""Which language models a decode's lattices hold, and whether the old one is among them."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.lattice.io.codec import read_lattice_without_ids
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.lm.arpa_model import ArpaModel
from kaldi_py.lm.ngram import NgramModel
from kaldi_py.lm.replacement import best_sentences
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.lattice_files import decode_lattices
from kaldi_py.rescoring.second_pass import LANGUAGE_MODELS

_SAMPLED_LATTICES, _SAMPLED_PATHS, _FEWEST = 16, 30, 5
_PROBES, _PROBE_WORDS = 8, 20
# Two files are forms of one model if their scores differ by less than this for each word.
_SAME_MODEL = 0.1
# One model explains the graph costs clearly better if it leaves under this share of the spread.
_CLEAR_MODEL = 0.6
# An ARPA file's two readings often agree, so only the lattices where they differ by this much vote.
_DIFFERENT_READING, _CLEAR_MAJORITY = 0.02, 2


class HeldModel(NamedTuple):
    """A model, of whose costs the lattices hold a `share`.

    `probes` has its scores for a few sentences of word ids. They identify it in any of its forms,
    and tell an ARPA file's two readings apart. Only n-gram models have any.
    """

    name: str
    share: float
    probes: Sequence[tuple[Sequence[int], float]] = ()
    is_exact: bool = False


class _Path(NamedTuple):
    words: list[int]
    graph_cost: float


def held_models(decode: DecodeDir) -> list[HeldModel]:
    """By the record. There are none unless we rescored the lattices."""
    step = decode.lattice_step
    try:
        if step and "old_lm" in step.settings and LANGUAGE_MODELS not in step.outcome:
            old, new, weight = (step.settings[name] for name in ("old_lm", "new_lm", "weight"))
            return [HeldModel(old, 1 - weight), HeldModel(new, weight, is_exact=True)]
        return [HeldModel(**held) for held in step.outcome.get(LANGUAGE_MODELS, ())] if step else []
    except KeyError, TypeError:
        raise KaldiPyError(f"{decode.path}: the record is damaged") from None


class OldModel:
    """The model that is to be taken out of lattices, in the reading in which it was put in.

    It is checked against the `held` models, or if none is like it, against a file's graph costs.
    """

    def __init__(self, model: NgramModel, new: Any, held: Sequence[HeldModel], path: str) -> None:
        self._new, self._held, self._decode = new, list(held), os.path.dirname(path)
        self._sample = list(islice(_path_lists(path), _SAMPLED_LATTICES))
        readings = [model, model.read_as(False)] if isinstance(model, ArpaModel) else [model]
        distances = [min(_distance(each, reading) for reading in readings) for each in held]
        alike = [place for place, distance in enumerate(distances) if distance < _SAME_MODEL]
        self._place = min(alike, key=lambda n: (distances[n], -held[n].share), default=None)
        if self._place is not None:
            self.model = readings[-1 if held[self._place].is_exact else 0]
            return
        spreads = list(map(self._spreads, readings))
        gains = [first - last for first, last in zip(spreads[0], spreads[-1], strict=True)]
        votes = sum((gain > _DIFFERENT_READING) - (gain < -_DIFFERENT_READING) for gain in gains)
        self.model = readings[-1 if votes >= _CLEAR_MAJORITY else 0]
        if not isinstance(new, NgramModel):
            return
        without_new, without_old = _median(self._spreads(new)), min(map(_median, spreads))
        if without_new < _CLEAR_MODEL * without_old:
            raise KaldiPyError(
                f"the lattices of {self._decode} hold the costs of {new.name}, not of "
                f"{model.name}; give the old LM first. Taking these out leaves a spread of "
                f"{without_new:.2f} and {without_old:.2f} in the best paths' graph costs"
            )

    def _spreads(self, model: NgramModel) -> list[float]:
        """For each lattice, the standard deviation of its graph costs without the model's, or NaN.

        That is little for the right model: only transitions and pronunciations remain.
        """
        spreads = []
        for paths in self._sample:
            rests = [path.graph_cost + model.log_probability(path.words) for path in paths]
            mean = sum(rests) / len(rests)
            tells = len(rests) >= _FEWEST and math.isfinite(mean)
            distance = math.dist(rests, [mean] * len(rests)) if tells else math.nan
            spreads.append(distance / len(rests) ** 0.5)
        return spreads

    def require_share(self, weight: float) -> None:
        """Refuse to take out more of the model than earlier rescoring has left."""
        share = 1.0 if self._place is None else self._held[self._place].share
        if share < min(weight, 1) - 1e-9:
            present = (f"{each.name} at {each.share:g}" for each in self._held if each.share > 0)
            fault = f"only {share:g} of it is left, so {option('weight')} can be no more"
            raise KaldiPyError(
                f"{self._decode} has been rescored, and its lattices hold {' and '.join(present)}. "
                f"As for {self.model.name}, {fault if share > 0 else 'it is no longer in them'}"
            )

    def held_after(self, name: str, taken: float, added: float) -> list[HeldModel]:
        """The models of the new lattices. `name` is the new one's."""
        held = list(self._held)
        if self._place is None:
            is_exact = self.model.unknown >= 0
            held.append(HeldModel(self.model.name, 1.0, self._probes(self.model), is_exact))
        place = -1 if self._place is None else self._place
        held[place] = held[place]._replace(share=round(held[place].share - taken, 9))
        new = HeldModel(name, added, self._probes(self._new), is_exact=True)
        for place, each in enumerate(held):
            if new.probes and each.is_exact and _distance(each, self._new) == 0:
                held[place] = each._replace(share=round(each.share + added, 9))
                return held
        return [*held, new]

    def _probes(self, model: Any) -> list[tuple[list[int], float]]:
        if not isinstance(model, NgramModel):
            return []
        sentences = [paths[-1].words[:_PROBE_WORDS] for paths in self._sample[:_PROBES]]
        scored = [(words, model.log_probability(words)) for words in sentences]
        return [(words, round(score, 4)) for words, score in scored if score > -math.inf]


def _median(spreads: list[float]) -> float:
    """NaN if too few are known."""
    known = sorted(filter(math.isfinite, spreads))
    return known[len(known) // 2] if len(known) >= _FEWEST else math.nan


def _distance(held: HeldModel, model: NgramModel) -> float:
    """The mean difference for each word, to two decimals. Without probes it goes by the name."""
    if not held.probes:
        return 0.0 if os.path.realpath(held.name) == os.path.realpath(model.name) else math.inf
    gaps = (abs(model.log_probability(words) - score) for words, score in held.probes)
    return round(sum(gaps) / sum(len(words) + 1 for words, _ in held.probes), 2)


def _path_lists(path: str) -> Iterable[list[_Path]]:
    for _, key, lattice in decode_lattices([path], read_lattice_without_ids):
        try:
            paths = best_sentences(lattice, _SAMPLED_PATHS, Weighting())
        except KaldiPyError as error:
            raise error.within(path, key) from None
        if len(paths):
            yield [_Path(paths.words(rank), paths.costs(rank)[0]) for rank in range(len(paths))]
