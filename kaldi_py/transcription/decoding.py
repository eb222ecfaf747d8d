"""Turns lattices into words, confidences and times. Each lattice file is a job of its own."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.errors import KaldiPyError
from kaldi_py.lang.symbols import read_symbols
from kaldi_py.lattice.io.codec import read_lattice
from kaldi_py.lattice.linear import linear_parts
from kaldi_py.lattice.posterior.mbr import confusion_network
from kaldi_py.lattice.search.best_path import best_path
from kaldi_py.lattice.times import num_frames
from kaldi_py.lattice.transform.prune import prune
from kaldi_py.lattice.weights import add_penalty, inverse_scale, scale
from kaldi_py.native.parallel import ordered_map
from kaldi_py.recipe.lattice_files import decode_lattices
from kaldi_py.transcription.words import CONFIDENCE_DIGITS, Rival, Utterance, Word

if TYPE_CHECKING:
    from collections.abc import Iterator

    from kaldi_py.lattice.lattice import Lattice
    from kaldi_py.recipe.timing import Timing

    Span = tuple[float | None, float | None]

_LEAST_RIVAL = 0.001


class Weights(NamedTuple):
    lm_weight: float
    penalty: float

    def applied_to(self, lattice: Lattice) -> Lattice:
        weighted = lattice.copy()
        scale(weighted, 1, inverse_scale(self.lm_weight))
        add_penalty(weighted, self.penalty)
        return weighted

    def checked(self) -> Weights:
        if not (1e-6 < self.lm_weight < 1e6 and abs(self.penalty) < 1e6):
            raise KaldiPyError(
                f"an LM weight of {self.lm_weight:g} with a penalty of {self.penalty:g} is unusable"
            )
        return self


class Plan(NamedTuple):
    """All that a job needs to know, as plain data.

    Words are chosen under `weights`, by minimum Bayes risk if there is an `mbr_beam`. Posteriors
    come from `posterior_weights`, which differ when a calibration was fitted under others.
    """

    symbols: str
    weights: Weights
    posterior_weights: Weights
    mbr_beam: float | None = None
    timing: Timing | None = None
    encoding: str | None = None
    with_rivals: bool = True


class Decoder:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._symbols = read_symbols(plan.symbols)
        self._aligner = plan.timing.aligner() if plan.timing else None
        self._frame_shift = plan.timing.frame_shift if plan.timing else 0.0
        self._spellings = {0: ""}

    def decode_files(self, paths: list[str]) -> Iterator[Utterance]:
        """In the files' order, with times from each utterance's start."""

        def decode(entry: tuple[str, str, Lattice]) -> Utterance:
            path, key, lattice = entry
            try:
                return self.decode(key, lattice)
            except KaldiPyError as error:
                raise error.within(path, key) from None

        return ordered_map(decode, decode_lattices(paths, read_lattice))

    def decode(self, key: str, lattice: Lattice) -> Utterance:
        plan = self._plan
        weighted = plan.weights.applied_to(lattice)
        searched = best_path(weighted) if plan.mbr_beam is None else prune(weighted, plan.mbr_beam)
        if searched.start < 0:
            return Utterance(key, (), key, has_path=False)
        if plan.mbr_beam is None:
            ids = linear_parts(searched)[0].tolist()
        else:
            ids = confusion_network(searched).words().tolist()
        spans, untimed = self._spans(searched, ids)
        if plan.posterior_weights != plan.weights:
            weighted = plan.posterior_weights.applied_to(lattice)
        words = tuple(self._words(weighted, ids, spans or [(None, None)] * len(ids)))
        seconds = num_frames(searched) * self._frame_shift if self._aligner else None
        return Utterance(key, words, key, seconds, untimed)

    def _words(self, weighted: Lattice, ids: list[int], spans: list[Span]) -> Iterator[Word]:
        network = confusion_network(weighted, ids, refine=False)
        for (word, _, _, posterior, slot), span in zip(network.timed_words(), spans, strict=True):
            readings = network.readings(slot, _LEAST_RIVAL) if self._plan.with_rivals else []
            rivals = [
                Rival(self._spell(rival), round(share, CONFIDENCE_DIGITS))
                for rival, share in readings
                if rival != word
            ]
            confidence = round(posterior, CONFIDENCE_DIGITS)
            yield Word(self._spell(word), *span, confidence, posterior, tuple(rivals))

    def _spans(self, searched: Lattice, ids: list[int]) -> tuple[list[Span], str]:
        """Each word's start and end, or else none and the reason."""
        if self._aligner is None:
            return [], "the words were not aligned"
        if not ids:
            return [], ""
        result = self._aligner.align(searched)
        if not result.has_times:
            return [], result.reason
        aligned = result.lattice
        if self._plan.mbr_beam is None:
            aligned = best_path(aligned)  # A lexicon may allow several ways to cut one path.
        network = confusion_network(aligned, ids, refine=False)
        network.check_times()
        timed = network.timed_words()
        if not all(posterior for _, _, _, posterior, _ in timed):
            return [], result.reason or "the word alignment lacks one of the words"
        shift = self._frame_shift
        return [(round(word[1] * shift, 3), round(word[2] * shift, 3)) for word in timed], ""

    def _spell(self, word: int) -> str:
        if word not in self._spellings:
            symbols, encoding = self._symbols, self._plan.encoding
            spelling = symbols.decoded(word, encoding) if encoding else symbols.symbol(word)
            self._spellings[word] = spelling
        return self._spellings[word]
