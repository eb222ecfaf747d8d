"""Transcribes a decode directory: plan the work, decode the lattices, place the words."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from kaldi_py.cluster.launcher import IN_PROCESS, cluster_for
from kaldi_py.errors import KaldiPyError, option, printable, some_keys
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.tuning import chosen_beam
from kaldi_py.scoring.held_out import choose_decoding
from kaldi_py.transcription import pieces
from kaldi_py.transcription.decoding.plan import Plan, carry_out
from kaldi_py.transcription.labels import Labels, check_labels
from kaldi_py.transcription.recordings import Recordings
from kaldi_py.transcription.transcript import Transcript, name_some
from kaldi_py.transcription.windows import cut_overlaps

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from kaldi_py.cluster.jobs import Cluster
    from kaldi_py.recipe.tuning import Decoding
    from kaldi_py.transcription.calibration import Calibration
    from kaldi_py.transcription.decoding.word_times import TimeSource
    from kaldi_py.transcription.utterance import TranscribedUtterance

    Path = str | os.PathLike[str]


def transcribe(
    decode: Path,
    *,
    graph: Path | None = None,
    data: Path | None = None,
    lmwt: float | None = None,
    wip: float | None = None,
    params_from: Path | None = None,
    decode_mbr: bool | None = None,
    beam: float | None = None,
    calibration: Path | Calibration | None = None,
    model: Path | None = None,
    frame_shift: float | None = None,
    encoding: str | None = None,
    recording: str | None = None,
    skip_untimed: bool = False,
    keep_overlaps: bool = False,
    join_pieces: bool | None = None,
    times: bool | None = None,
    confidences: bool = True,
    competitors: bool = True,
    cmd: str = IN_PROCESS,
    progress: bool = False,
) -> Transcript:
    """Return a decode's words, with their times and confidences, as `kaldi-py transcribe` does.

    The words are taken as scoring tuned it, on `params_from` or on the decode itself. With `data`,
    times count from the start of each recording. Words have `times` where those can be had; True
    makes their lack an error. Turning off `times`, `confidences` or `competitors` saves their cost.
    """
    directory = DecodeDir(decode, graph=graph, data=data, model=model)
    directory.lattice_files()  # A mistyped path must not pass for an unscored decode.
    if isinstance(calibration, str | os.PathLike):
        from kaldi_py.transcription.calibration import load_calibration

        calibration = load_calibration(os.fspath(calibration))
    fitted = calibration.decoding if calibration else None
    decoding = decoding_for(directory, lmwt, wip, params_from, decode_mbr, beam, fitted)
    labels = check_labels(directory)
    recordings = Recordings(directory.given_data) if directory.given_data else None
    has_windows = bool(recordings and recordings.overlaps.series and not keep_overlaps)
    warnings: list[str] = []
    source = None
    if times is not False or has_windows:
        source = _time_source(directory, labels, frame_shift, None if times else warnings)
    plan = Plan(
        symbols=labels.symbols_path,
        weighting=decoding.weighting,
        posterior_weighting=(fitted or decoding).weighting,
        mbr_beam=decoding.mbr_beam,
        times=source,
        encoding=checked_encoding(encoding),
        confidences=confidences,
        competitors=competitors and confidences,
    )
    with cluster_beside(directory, cmd, "transcribe") as cluster:
        utterances = carry_out(plan, directory.lattice_files(), cluster, labels.lexicon, progress)
        if not utterances:
            raise KaldiPyError(f"{directory.path} holds no lattices")
        if pathless := [each.key for each in utterances if not each.has_path]:
            warnings.append(f"no complete path, so no words, for {name_some(pathless)}")
        utterances = _as_words(utterances, directory, join_pieces, warnings)
        if calibration and confidences:
            calibration.apply(utterances)
        if recordings:
            warnings += _place(utterances, recordings, source, keep_overlaps)
    channels = directory.given_data.channels() if directory.given_data else {}
    shift = source.frame_shift if source else None
    transcript = Transcript(utterances, decoding, shift, bool(calibration), channels, warnings)
    return _chosen_part(transcript, recording, skip_untimed, bool(times))


def decoding_for(
    decode: DecodeDir,
    lmwt: float | None,
    wip: float | None,
    params_from: Path | None,
    decode_mbr: bool | None,
    beam: float | None,
    fitted: Decoding | None = None,
    measure: str = "wer",
) -> Decoding:
    """Choose as scoring did. A decode that was never scored goes as a calibration was `fitted`."""
    decoding = choose_decoding(
        decode,
        lmwt=lmwt,
        wip=wip,
        params_from=params_from,
        decode_mbr=decode_mbr,
        beam=beam,
        measure=measure,
        default=fitted.weighting if fitted else None,
    )
    if fitted and decoding.origin == "the default":
        decoding.mbr_beam = chosen_beam(decode_mbr, beam, fitted.mbr_beam)
        decoding.origin = "as calibrated"
    return decoding


def checked_encoding(name: str | None) -> str | None:
    try:
        if name is None or " a".encode(name) == b" a":
            return name
    except LookupError, ValueError:
        pass
    raise KaldiPyError(f"'{name}' is not an encoding that Kaldi's files can have")


def cluster_beside(
    decode: DecodeDir, cmd: str, command: str
) -> AbstractContextManager[Cluster | None]:
    """Others' decodes can be read too, since nothing else is written there."""
    return cluster_for(cmd, decode.path if os.access(decode.path, os.W_OK) else ".", command)


def _time_source(
    decode: DecodeDir, labels: Labels, frame_shift: float | None, warnings: list[str] | None
) -> TimeSource | None:
    """Missing files are an error, unless there are `warnings` to add that to."""
    from kaldi_py.recipe.timing import UnknownTimes
    from kaldi_py.transcription.decoding.word_times import find_time_source

    try:
        return find_time_source(decode, labels, frame_shift)
    except UnknownTimes as reason:
        if warnings is None:
            raise
        warnings.append(str(reason))
        return None


def _as_words(
    utterances: list[TranscribedUtterance],
    decode: DecodeDir,
    join: bool | None,
    warnings: list[str],
) -> list[TranscribedUtterance]:
    """Join word pieces if the caller says so, or else if the recipe's filter does."""
    marked = [] if join is False else pieces.with_pieces(utterances)
    if not marked:
        return utterances
    if not join and not pieces.filter_joins(decode.filters(), marked):
        warnings.append(
            f"the words look like word pieces; {option('join_pieces', True)} joins them"
        )
        return utterances
    keys = {each.key for each in marked}
    return [pieces.joined(each) if each.key in keys else each for each in utterances]


def _place(
    utterances: list[TranscribedUtterance],
    recordings: Recordings,
    source: TimeSource | None,
    keep_overlaps: bool,
) -> list[str]:
    """Put the utterances in their recordings, and return the warnings."""
    warnings = []
    recordings.place(utterances)
    if source:
        recordings.check_lengths(
            ((each.key, each.seconds) for each in utterances), source.frame_shift
        )
    if absent := sorted(recordings.segments.keys() - {each.key for each in utterances}):
        warnings.append(f"no lattice for {name_some(absent)} of {recordings.path}")
    if keep_overlaps:
        return warnings
    series, unclear = recordings.overlaps
    if series and not source:
        warnings.append("without word times, the words of overlapping windows come twice")
    elif series:
        cut_overlaps(series, {u.key: u for u in utterances if u.has_path and not u.untimed})
    if unclear:
        warnings.append(
            f"segments overlap in {some_keys(unclear)}, and keep all their words; "
            "if they are windows, give them one speaker in utt2spk"
        )
    return warnings


def _chosen_part(
    transcript: Transcript, recording: str | None, skip_untimed: bool, needs_times: bool
) -> Transcript:
    utterances = transcript.utterances
    if recording is not None:
        utterances = [each for each in utterances if each.recording == recording]
        if not utterances:
            example = printable(transcript.utterances[0].recording)
            raise KaldiPyError(f"no recording is named '{recording}'; one is '{example}'")
    transcript = transcript._replace(utterances=utterances)
    untimed = [each for each in utterances if each.untimed] if transcript.frame_shift else []
    if not untimed:
        return transcript
    if needs_times and (not skip_untimed or len(untimed) == len(utterances)):
        transcript.require_times()
    keys = name_some([each.key for each in untimed])
    transcript.warnings.append(f"word times are unknown for {keys}: {untimed[0].untimed}")
    if skip_untimed:
        return transcript._replace(utterances=[each for each in utterances if not each.untimed])
    return transcript
