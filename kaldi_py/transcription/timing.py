"""Finds what word times depend on: the model, the word boundaries and the frame shift."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.errors import KaldiPyError
from kaldi_py.lang.lexicon import read_align_lexicon
from kaldi_py.lang.transitions import read_transition_model
from kaldi_py.lang.word_boundaries import read_word_boundaries
from kaldi_py.lattice.align.lexicon import LexiconAligner
from kaldi_py.lattice.align.words import WordAligner
from kaldi_py.table.text import read_rows

if TYPE_CHECKING:
    from collections.abc import Iterable

_USUAL_FEATURE_SHIFT = 0.01
_BOUNDARIES, _LEXICON = "phones/word_boundary.int", "phones/align_lexicon.int"


class UnknownTimes(KaldiPyError):
    """A file that times depend on is missing. Words and confidences can still be had."""

    @classmethod
    def because(cls, cause: str) -> UnknownTimes:
        return cls(f"word times are unknown: {cause}")


class Timing(NamedTuple):
    model: str
    boundaries: str
    frame_shift: float

    def aligner(self) -> WordAligner | LexiconAligner:
        return read_aligner(self.model, self.boundaries)


def read_aligner(model_path: str, boundaries: str) -> WordAligner | LexiconAligner:
    model = read_transition_model(model_path)
    if boundaries.endswith(_LEXICON):
        return LexiconAligner(model, read_align_lexicon(boundaries))
    return WordAligner(model, read_word_boundaries(boundaries))


def _first_file(paths: Iterable[str]) -> str | None:
    return next(filter(os.path.isfile, paths), None)


def _read_number(path: str) -> float:
    try:
        (field,) = (field for _, row in read_rows(path) for field in row)
        if 0 < float(field) < 100:
            return float(field)
    except ValueError:
        pass
    raise KaldiPyError(f"{path}: expected one positive number")


def _find_frame_shift(model: str, directories: list[str], data: str | None) -> float:
    if path := _first_file(f"{directory}/frame_shift" for directory in directories):
        return _read_number(path)
    shift = _USUAL_FEATURE_SHIFT
    if data and os.path.isfile(f"{data}/frame_shift"):
        shift = _read_number(f"{data}/frame_shift")
    if path := _first_file(f"{directory}/frame_subsampling_factor" for directory in directories):
        return shift * _read_number(path)
    if read_transition_model(model).is_chain:
        raise UnknownTimes.because(
            f"{model} is a chain model with no frame_subsampling_factor beside it; "
            "give --frame-shift, which is 0.03 for most such models"
        )
    return shift


def find_timing(
    graph: str,
    decode: str,
    data: str | None = None,
    model: str | None = None,
    frame_shift: float | None = None,
) -> Timing:
    """What is not given is looked for where Kaldi's recipes leave it."""
    if frame_shift is not None and not 0 < frame_shift < 1:
        raise KaldiPyError(f"--frame-shift is in seconds, so it cannot be {frame_shift:g}")
    # The two differ when the decode directory is a symbolic link.
    parents = [os.path.dirname(resolve(decode)) for resolve in (os.path.abspath, os.path.realpath)]
    model = model or _first_file(f"{parent}/final.mdl" for parent in parents)
    if model is None:
        raise UnknownTimes.because(f"there is no {parents[0]}/final.mdl; name it with --model")
    boundaries = _first_file(f"{graph}/{name}" for name in (_BOUNDARIES, _LEXICON))
    if boundaries is None:
        raise UnknownTimes.because(f"{graph} has neither {_BOUNDARIES} nor {_LEXICON}")
    directories = [os.path.dirname(model) or ".", *parents]
    return Timing(model, boundaries, frame_shift or _find_frame_shift(model, directories, data))
