"""Write a decode's words with their times and confidences, or as subtitles.

It uses the LM weight and penalty that scoring chose, and finds the model and the frame shift
beside the decode directory. Where it cannot know the true times, it says why and gives none.
"""

from __future__ import annotations

import argparse
import os

from kaldi_py.cli.arguments.transcription import add_decoding_options, decoding_options, warn
from kaldi_py.cli.command import UsageError
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.recipe.timing import Timing, UnknownTimes, find_timing
from kaldi_py.table.outputs import key_file_name, print_text, write_file
from kaldi_py.transcription import formats
from kaldi_py.transcription.calibration import load_calibration
from kaldi_py.transcription.recordings import Recordings
from kaldi_py.transcription.review import stretches
from kaldi_py.transcription.transcript import Transcript, name_some, transcribe
from kaldi_py.transcription.words import Utterance

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py transcribe exp/tri1/graph exp/tri1/decode_dev --data data/dev --format ctm"

_SUBTITLES = ("srt", "vtt")
_NEED_TIMES = ("ctm", *_SUBTITLES)


def _confidence(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a confidence from 0 to 1, not '{text}'")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("graph", help="graph or lang directory, with words.txt and phones/")
    add("decode", help="decode directory, with lat.N.gz")
    add("--format", choices=("text", "json", *_NEED_TIMES), default="text", help="default text")
    add("--data", help="data directory, to give times within the recordings of its segments")
    add("--recording", metavar="ID", help="write this recording only")
    add("--output-dir", metavar="DIR", help="write subtitles there, a file for each recording")
    add("--review-below", type=_confidence, metavar="P", help="only the less confident stretches")
    add(
        "--grey-below", type=_confidence, metavar="P", help="grey out less confident subtitle words"
    )
    add("--line-width", type=int, metavar="N", help="columns of a subtitle line (default 42)")
    add("--calibration", metavar="FILE", help="from kaldi-py calibrate")
    add("--model", help="the decode's model (default: final.mdl beside the decode directory)")
    add("--frame-shift", type=float, metavar="SECONDS", help="default: found beside the model")
    add("--skip-untimed", action="store_true", help="leave out what cannot be word-aligned")
    add("--cmd", default="run.pl", help="launcher of a job per lattice file (default: in process)")
    add_decoding_options(parser)


def _check(arguments: argparse.Namespace) -> None:
    for option in ("output_dir", "grey_below", "line_width"):
        if getattr(arguments, option) is not None and arguments.format not in _SUBTITLES:
            raise UsageError(f"--{option.replace('_', '-')} is for --format srt and vtt")
    if arguments.line_width is not None and arguments.line_width < 1:
        raise UsageError("--line-width must be positive")


def _timing(arguments: argparse.Namespace) -> Timing | None:
    if arguments.format == "text" and arguments.review_below is None:
        return None
    try:
        return find_timing(
            arguments.graph,
            arguments.decode,
            arguments.data,
            arguments.model,
            arguments.frame_shift,
        )
    except UnknownTimes as reason:
        if arguments.format in _NEED_TIMES:
            raise
        warn(str(reason))
        return None


def _select(transcript: Transcript, arguments: argparse.Namespace) -> list[Utterance]:
    utterances = transcript.utterances
    if arguments.recording is not None:
        utterances = [each for each in utterances if each.recording == arguments.recording]
        if not utterances:
            example = printable(transcript.utterances[0].recording)
            raise KaldiPyError(f"no recording is named '{arguments.recording}'; one is '{example}'")
    untimed = [each for each in utterances if each.untimed]
    if untimed and transcript.plan.timing:
        keys = name_some([each.key for each in untimed])
        message = f"word times are unknown for {keys}: {untimed[0].untimed}"
        if len(untimed) == len(utterances) and arguments.format in _NEED_TIMES:
            raise KaldiPyError(message)
        if arguments.format in _NEED_TIMES and not arguments.skip_untimed:
            raise KaldiPyError(f"{message} (--skip-untimed writes the rest)")
        warn(message)
        if arguments.skip_untimed:
            return [each for each in utterances if not each.untimed]
    return utterances


def _write_subtitles(utterances: list[Utterance], arguments: argparse.Namespace) -> None:
    from kaldi_py.transcription.subtitles import LINE_WIDTH, subtitles

    style = (arguments.format, arguments.line_width or LINE_WIDTH, arguments.grey_below or 0.0)
    recordings: dict[str, list[Utterance]] = {}
    for utterance in utterances:
        recordings.setdefault(utterance.recording, []).append(utterance)
    if arguments.output_dir is not None:
        os.makedirs(arguments.output_dir, exist_ok=True)
        for recording, own in recordings.items():
            path = os.path.join(arguments.output_dir, key_file_name(recording, arguments.format))
            write_file(path, subtitles(own, *style))
    elif len(recordings) <= 1:
        print_text(subtitles(utterances, *style))
    else:
        raise KaldiPyError(
            f"a subtitle file is for one recording, and there are {len(recordings)}; give "
            f"--output-dir DIR for all, or for one --recording {printable(min(recordings))}"
            + ("" if arguments.data else ". With --data, segments are joined into recordings")
        )


def run(arguments: argparse.Namespace) -> int:
    _check(arguments)
    recordings = Recordings(arguments.data) if arguments.data else None
    keeps_bytes = arguments.format in ("text", "ctm")
    transcript = transcribe(
        arguments.graph,
        arguments.decode,
        timing=_timing(arguments),
        recordings=recordings,
        calibration=load_calibration(arguments.calibration) if arguments.calibration else None,
        encoding=arguments.encoding or (None if keeps_bytes else "utf-8"),
        with_rivals=arguments.format == "json",
        cmd=arguments.cmd,
        **decoding_options(arguments),
    )
    for warning in transcript.warnings:
        warn(warning)
    utterances = _select(transcript, arguments)
    if arguments.review_below is not None:
        doubtful = list(stretches(utterances, arguments.review_below))
        if arguments.format == "text":
            print_text("".join(stretch.line() for stretch in doubtful))
            return 0
        utterances = [stretch.alone() for stretch in doubtful]
    if arguments.format == "text":
        print_text(formats.as_text(utterances))
    elif arguments.format == "ctm":
        print_text(formats.as_ctm(utterances, recordings.channels() if recordings else {}))
    elif arguments.format == "json":
        print_text(formats.as_json(transcript._replace(utterances=utterances)))
    else:
        _write_subtitles(utterances, arguments)
    return 0
