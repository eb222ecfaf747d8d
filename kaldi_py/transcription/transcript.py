"""Transcribes a decode directory: plan the work, decode the lattice files, join the results."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.cluster.launcher import IN_PROCESS, cluster_for
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.progress import Progress
from kaldi_py.recipe.lattice_files import lattice_files, require_distinct
from kaldi_py.recipe.transitional import chosen_cell
from kaldi_py.table.reader import key_bytes
from kaldi_py.transcription.decoding import Decoder, Plan, Weights

if TYPE_CHECKING:
    from collections.abc import Iterable

    from kaldi_py.cluster.jobs import Cluster
    from kaldi_py.recipe.timing import Timing
    from kaldi_py.transcription.calibration import Calibration
    from kaldi_py.transcription.recordings import Recordings
    from kaldi_py.transcription.words import Utterance


class Transcript(NamedTuple):
    """Utterances sorted by key. `warnings` tell of those with no words to give."""

    utterances: list[Utterance]
    plan: Plan
    calibrated: bool
    warnings: list[str]


def choose_weights(
    decode: str,
    lm_weight: float | None = None,
    penalty: float | None = None,
    fallback: Weights | None = None,
) -> Weights:
    """What is not given comes from the decode's best scoring result, or else from `fallback`."""
    if lm_weight is None or penalty is None:
        cell = chosen_cell(decode)
        chosen = Weights(cell.lm_weight, cell.penalty) if cell else fallback
        if lm_weight is None:
            if chosen is None:
                raise KaldiPyError(
                    f"{decode} has not been scored, so its LM weight is unknown; "
                    "run kaldi-py score on it, or give --lmwt"
                )
            lm_weight = chosen.lm_weight
        if penalty is None:
            penalty = chosen.penalty if chosen else 0.0
    return Weights(lm_weight, penalty).checked()


def transcribe(
    graph: str,
    decode: str,
    *,
    lm_weight: float | None = None,
    penalty: float | None = None,
    mbr_beam: float | None = None,
    timing: Timing | None = None,
    recordings: Recordings | None = None,
    calibration: Calibration | None = None,
    encoding: str | None = None,
    with_rivals: bool = True,
    cmd: str = IN_PROCESS,
    progress: bool = False,
) -> Transcript:
    """Words have times only given a `timing`, for which see `find_timing`."""
    paths = lattice_files(decode)
    fitted = calibration.weights if calibration else None
    weights = choose_weights(decode, lm_weight, penalty, fitted)
    symbols = f"{graph}/words.txt"
    plan = Plan(symbols, weights, fitted or weights, mbr_beam, timing, encoding, with_rivals)
    # Others' decodes can be transcribed too, since nothing else is written there.
    with cluster_for(cmd, decode if os.access(decode, os.W_OK) else ".", "transcribe") as cluster:
        utterances = _decode_on(cluster, plan, paths) if cluster else _decode(plan, paths, progress)
        if not utterances:
            raise KaldiPyError(f"{decode} holds no lattices")
        return join(utterances, plan, recordings, calibration)


def _decode(plan: Plan, paths: list[str], progress: bool = False) -> list[Utterance]:
    utterances = []
    with Progress("Transcribing", None, progress) as advance:
        for utterance in Decoder(plan).decode_files(paths):
            utterances.append(utterance)
            advance()
    return utterances


def _decode_on(cluster: Cluster, plan: Plan, paths: list[str]) -> list[Utterance]:
    from kaldi_py.cluster.parts import Job

    models = [plan.symbols, *([plan.timing.model, plan.timing.boundaries] if plan.timing else [])]
    parts = cluster.run([Job(_decode, (plan, [path]), [path, *models]) for path in paths])
    require_distinct(paths, ([utterance.key for utterance in part] for part in parts))
    return [utterance for part in parts for utterance in part]


def join(
    decoded: Iterable[Utterance],
    plan: Plan,
    recordings: Recordings | None = None,
    calibration: Calibration | None = None,
) -> Transcript:
    """The transcript of what `Decoder.decode_files` gave, in any order and in any process."""
    utterances = sorted(decoded, key=lambda utterance: key_bytes(utterance.key))
    pathless = [utterance.key for utterance in utterances if not utterance.has_path]
    warnings = [f"no complete path, so no words, for {name_some(pathless)}"] if pathless else []
    if recordings:
        utterances = list(map(recordings.place, utterances))
        if plan.timing:
            recordings.check_lengths(utterances, plan.timing.frame_shift)
        if absent := sorted(recordings.segments.keys() - {each.key for each in utterances}):
            warnings.append(f"no lattice for {name_some(absent)} of {recordings.path}")
    if calibration:
        utterances = list(map(calibration.apply, utterances))
    return Transcript(utterances, plan, calibration is not None, warnings)


def name_some(keys: list[str]) -> str:
    if len(keys) == 1:
        return f"utterance {printable(keys[0])}"
    more = ", ..." if len(keys) > 3 else ""
    return f"{len(keys)} utterances ({', '.join(map(printable, keys[:3]))}{more})"
