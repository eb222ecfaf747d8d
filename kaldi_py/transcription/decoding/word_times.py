"""When each of an utterance's chosen words was said."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.lang.transitions import read_transition_model
from kaldi_py.lattice.posterior.mbr import confusion_network
from kaldi_py.lattice.search.best_path import best_path
from kaldi_py.recipe.timing import find_frame_shift, read_aligner, timing_of
from kaldi_py.transcription.decoding.spelling import PathSpeller

if TYPE_CHECKING:
    from collections.abc import Callable

    from kaldi_py.lang.lexicon import AlignLexicon
    from kaldi_py.lang.transitions import TransitionModel
    from kaldi_py.lattice.align.result import AlignedLattice
    from kaldi_py.lattice.lattice import Lattice
    from kaldi_py.recipe.decode_dir import DecodeDir
    from kaldi_py.transcription.labels import Labels


class TimeSource(NamedTuple):
    """Lattices of phones have no `boundaries`."""

    frame_shift: float
    model: str
    boundaries: str | None = None
    lexicon: str | None = None

    @property
    def files(self) -> list[str]:
        return list(filter(None, (self.model, self.boundaries, self.lexicon)))


def find_time_source(decode: DecodeDir, labels: Labels, frame_shift: float | None) -> TimeSource:
    """Raises `UnknownTimes` if a file that times depend on is missing."""
    if labels.are_phones and (model := decode.find_model()):
        return TimeSource(find_frame_shift(decode, frame_shift), model)
    timing = timing_of(decode, frame_shift)
    lexicon = labels.lexicon.name if labels.lexicon else None
    return TimeSource(timing.frame_shift, timing.model, timing.boundaries, lexicon)


class WordTimes(NamedTuple):
    """Each word's start and end in seconds, or else none and the `reason`."""

    spans: list[tuple[float, float]]
    reason: str = ""


class WordTimer:
    """Times words with the lattice aligners. Threads may share one."""

    def __init__(self, source: TimeSource, lexicon: AlignLexicon | None) -> None:
        self.frame_shift, self._source, self._lexicon = source.frame_shift, source, lexicon

    @cached_property
    def _model(self) -> TransitionModel:
        return read_transition_model(self._source.model)

    @cached_property
    def _align(self) -> Callable[[Lattice], AlignedLattice]:
        """It is read only once a path needs more than a speller."""
        if self._source.boundaries is None:
            from kaldi_py.lattice.align.phones import PhoneAligner

            return PhoneAligner(self._model, phone_labels=True).align
        return read_aligner(self._source.model, self._source.boundaries).align

    def new_speller(self) -> PathSpeller | None:
        return PathSpeller(self._model, self._lexicon) if self._lexicon else None

    def time_words(self, lattice: Lattice, words: list[int], is_path: bool) -> WordTimes:
        """A word's times are means over those paths of the lattice that put it in its slot."""
        aligned = self._align(lattice)
        if not aligned.has_times:
            return WordTimes([], aligned.reason)
        # A lexicon may allow several ways to cut one path.
        lattice = best_path(aligned.lattice) if is_path else aligned.lattice
        network = confusion_network(lattice, words, refine=False)
        network.check_times()
        timed = network.timed_words()
        # Cutting a whole lattice can tip a tie between slots; the word then gets its slot's times.
        if (is_path or aligned.flaws) and not all(posterior for _, _, _, posterior, _ in timed):
            return WordTimes([], aligned.reason or "the word alignment lacks one of the words")
        shift = self.frame_shift
        return WordTimes([(begin * shift, end * shift) for _, begin, end, _, _ in timed])
