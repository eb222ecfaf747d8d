"""Finds what word times depend on: the model, the word boundaries and the frame shift."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.lang.lexicon import read_align_lexicon
from kaldi_py.lang.transitions import read_transition_model
from kaldi_py.lang.word_boundaries import read_word_boundaries
from kaldi_py.lattice.align.lexicon import LexiconAligner
from kaldi_py.lattice.align.words import WordAligner
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.lang_dir import ALIGN_LEXICON, WORD_BOUNDARIES
from kaldi_py.recipe.record import RECORD
from kaldi_py.table.text import read_rows

if TYPE_CHECKING:
    from collections.abc import Iterable

    from kaldi_py.recipe.combined_timing import CombinedAligner

_USUAL_FEATURE_SHIFT = 0.01
_FACTOR, _CHAIN2_INFO = "frame_subsampling_factor", "init/info.txt"


class UnknownTimes(KaldiPyError):
    """A file that times depend on is missing. Words and confidences can still be had."""

    @classmethod
    def because(cls, cause: str) -> UnknownTimes:
        return cls(f"word times are unknown: {cause}")


class Timing(NamedTuple):
    model: str
    boundaries: str
    frame_shift: float

    def aligner(self, max_expand: float = 0) -> WordAligner | LexiconAligner | CombinedAligner:
        return read_aligner(self.model, self.boundaries, max_expand)


def read_aligner(
    model_path: str, boundaries: str, max_expand: float = 0
) -> WordAligner | LexiconAligner | CombinedAligner:
    if boundaries.endswith(f"/{RECORD}"):
        from kaldi_py.recipe.combined_timing import CombinedAligner

        return CombinedAligner(boundaries)
    model = read_transition_model(model_path)
    if boundaries.endswith(ALIGN_LEXICON):
        return LexiconAligner(model, read_align_lexicon(boundaries))
    return WordAligner(model, read_word_boundaries(boundaries), max_expand=max_expand)


def _first_file(paths: Iterable[str]) -> str | None:
    return next(filter(os.path.isfile, paths), None)


def _read_number(path: str, name: str = "") -> float | None:
    """The one number of a file, or with a `name` that of the line which starts with it, if any."""
    rows = [row[bool(name) :] for _, row in read_rows(path) if name in ("", row[0])]
    if name and not rows:
        return None
    try:
        ((field,),) = rows
        if 0 < float(field) < 100:
            return float(field)
    except ValueError:
        pass
    raise KaldiPyError(f"{path}: expected one positive number {name and f'as {name}'}".rstrip())


def _first_number(folders: list[str], file: str, name: str = "") -> float | None:
    path = _first_file(f"{folder}/{file}" for folder in folders)
    return _read_number(path, name) if path else None


def find_frame_shift(decode: DecodeDir, given: float | None = None) -> float:
    """The seconds that a frame of the decode's lattices lasts, from where recipes note it."""
    if given is not None:
        if not 0 < given < 1:
            raise KaldiPyError(f"{option('frame_shift')} is in seconds, so it cannot be {given:g}")
        return given
    model, data = decode.find_model(), decode.given_data
    folders = [*([os.path.dirname(model) or "."] if model else []), *decode.system_folders]
    if shift := _first_number(folders, "frame_shift"):
        return shift
    shift = _first_number([data.path] if data else [], "frame_shift") or _USUAL_FEATURE_SHIFT
    if factor := _first_number(folders, _FACTOR) or _first_number(folders, _CHAIN2_INFO, _FACTOR):
        return shift * factor
    if read_transition_model(_required_model(decode)).is_chain:
        raise UnknownTimes.because(
            f"{model} is a chain model with no {_FACTOR} beside it; "
            f"give {option('frame_shift')}, which is 0.03 for most such models"
        )
    return shift


def _required_model(decode: DecodeDir) -> str:
    if model := decode.find_model():
        return model
    raise UnknownTimes.because(
        f"there is no {decode.system_folders[1]}/final.mdl; name it with {option('model')}"
    )


def timing_of(decode: DecodeDir, frame_shift: float | None = None) -> Timing:
    """Raises `UnknownTimes` if a file is missing from where Kaldi's recipes leave it."""
    if frame_shift is not None:
        find_frame_shift(decode, frame_shift)
    if decode.is_combination:
        from kaldi_py.recipe.combined_timing import combined_timing

        return combined_timing(decode, frame_shift)
    model = _required_model(decode)
    langs = decode.lang_dirs()
    names = (WORD_BOUNDARIES, ALIGN_LEXICON)
    boundaries = _first_file(f"{lang.path}/{name}" for lang in langs for name in names)
    if boundaries is None:
        raise UnknownTimes.because(f"{langs[-1].path} has neither {' nor '.join(names)}")
    return Timing(model, boundaries, find_frame_shift(decode, frame_shift))
