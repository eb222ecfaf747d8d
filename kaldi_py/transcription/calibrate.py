"""Fits word confidences to a decode that has references, or measures them on one."""

from __future__ import annotations

import os
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Literal, NamedTuple

from kaldi_py.cluster.launcher import IN_PROCESS
from kaldi_py.errors import KaldiPyError, option
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.transcription.calibration import (
    Calibration,
    check_replaceable,
    fit_calibration,
    load_calibration,
)
from kaldi_py.transcription.correctness import LEFT_OUT, RIGHT, WRONG, mark_words
from kaldi_py.transcription.quality import Quality, quality_of_counts
from kaldi_py.transcription.regression import count_confidences
from kaldi_py.transcription.transcribe import checked_encoding, decoding_for, transcribe
from kaldi_py.transcription.units import SAMPLED_WORDS, check_unit, shared_unit

if TYPE_CHECKING:
    from kaldi_py.recipe.tuning import Decoding
    from kaldi_py.transcription.utterance import TranscribedUtterance

    Path = str | os.PathLike[str]

JSON_VERSION = 1


class CalibrationResult(NamedTuple):
    """The quality of the `raw` and the `calibrated` confidences of the words of a `decoding`.

    Words are matched with the references in this `unit`. Those that are filtered or have no
    reference are `left_out` of both.
    """

    calibration: Calibration
    decoding: Decoding
    raw: Quality
    calibrated: Quality
    unit: str
    left_out: int
    warnings: list[str]

    def json(self) -> str:
        import json

        def figures(quality: Quality) -> dict[str, object]:
            return quality._asdict() | {"bins": [each._asdict() for each in quality.bins]}

        content = {
            "version": JSON_VERSION,
            "unit": self.unit,
            "lm_weight": float(self.decoding.weighting.lm_weight),
            "penalty": float(self.decoding.weighting.penalty),
            "decode_mbr": self.decoding.mbr_beam is not None,
            "left_out": self.left_out,
            "raw": figures(self.raw),
            "calibrated": figures(self.calibrated),
        }
        return json.dumps(content) + "\n"


def _unit_of(utterances: list[TranscribedUtterance], references: bytes, encoding: str) -> str:
    lines = references.split(b"\n", SAMPLED_WORDS)[:SAMPLED_WORDS]
    said = chain.from_iterable(line.split()[1:] for line in lines)
    heard = chain.from_iterable(each.tokens() for each in utterances)
    return shared_unit((said, heard), encoding)


def _quality(utterances: list[TranscribedUtterance], marks: bytes) -> Quality:
    return quality_of_counts(*(count_confidences(utterances, marks, m) for m in (RIGHT, WRONG)))


def calibrate(
    decode: Path,
    calibration: Path | Calibration | None = None,
    *,
    data: Path | None = None,
    graph: Path | None = None,
    evaluate: bool = False,
    unit: Literal["word", "char"] | None = None,
    lmwt: float | None = None,
    wip: float | None = None,
    params_from: Path | None = None,
    decode_mbr: bool | None = None,
    beam: float | None = None,
    encoding: str | None = None,
    join_pieces: bool | None = None,
    cmd: str = IN_PROCESS,
    progress: bool = False,
) -> CalibrationResult:
    """Fit a calibration to the references of `data`, as `kaldi-py calibrate` does.

    It is saved to the path `calibration`, if there is one. With `evaluate`, that calibration is
    measured on the decode instead, and nothing is fitted or written. By the `unit` "char", a word
    is right if its characters are. That is the default if the references cut words differently.
    """
    check_unit(unit)
    path = os.fspath(calibration) if isinstance(calibration, str | os.PathLike) else None
    given = calibration if isinstance(calibration, Calibration) else None
    if evaluate and path:
        given = load_calibration(path)
    elif path:
        check_replaceable(path)
    if evaluate != bool(given):
        raise KaldiPyError(f"{option('evaluate')} goes with a calibration to measure")
    directory = DecodeDir(decode, graph=graph, data=data)
    directory.lattice_files()
    references = directory.data()
    references.text()  # Before the long work.
    fitted, measure = given.decoding if given else None, "cer" if unit == "char" else "wer"
    decoding = decoding_for(directory, lmwt, wip, params_from, decode_mbr, beam, fitted, measure)
    # Spelled out, so that the raw and the calibrated figures are of the same words.
    transcribed = partial(
        transcribe,
        decode,
        graph=graph,
        lmwt=decoding.weighting.lm_weight,
        wip=decoding.weighting.penalty,
        decode_mbr=decoding.mbr_beam is not None,
        beam=decoding.mbr_beam,
        join_pieces=join_pieces,
        times=False,
        competitors=False,
        cmd=cmd,
        progress=progress,
    )
    encoding = checked_encoding(encoding) or "utf-8"
    transcript = transcribed()
    utterances = transcript.utterances
    matched = unit or _unit_of(utterances, references.text(), encoding)
    marks = mark_words(utterances, references, directory.filters(), matched, encoding)
    raw = _quality(utterances, marks)
    used = given or fit_calibration(utterances, marks, decoding)
    if used.decoding.weighting == decoding.weighting:
        used.apply(utterances)
    else:
        utterances = transcribed(calibration=used).utterances
    if path and not evaluate:
        used.save(path)
    calibrated, left_out = _quality(utterances, marks), marks.count(LEFT_OUT)
    return CalibrationResult(
        used, decoding, raw, calibrated, matched, left_out, transcript.warnings
    )
