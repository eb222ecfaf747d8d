"""Write a decode's words with their times and confidences, or as subtitles.

It takes the words as scoring tuned it, and finds the graph, the model and the frame shift beside
the decode directory. Where it cannot know the true times, it says why and gives none.
"""

from __future__ import annotations

import os

from kaldi_py.cli.arguments.decode import add_decode_options, add_output_option, decode_options
from kaldi_py.cli.arguments.transcription import (
    add_cmd_option,
    add_word_options,
    confidence,
    joins_pieces,
    name_paths,
    warn,
)
from kaldi_py.cli.command import UsageError
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.recipe.outputs import GuardedOutput, OutputKind, check_output, write_output
from kaldi_py.table.outputs import key_file_name
from kaldi_py.transcription.render import formats
from kaldi_py.transcription.transcribe import transcribe
from kaldi_py.transcription.transcript import Transcript

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py transcribe exp/tri1/decode_dev --data data/dev --format ctm"

_SUBTITLES = ("srt", "vtt")
_WRITERS = {"text": formats.write_text, "json": formats.write_json, "ctm": formats.write_ctm}
_SRT_START, _VTT_START = rb"1\n\d\d:", rb"WEBVTT"
# A transcript has no mark of its own, so it is told from JSON, text archives and the other formats.
_OTHER_STARTS = b"|".join([rb"\{|\S+ \n", formats.CTM_FILE.start, _SRT_START, _VTT_START])
_KINDS = {
    "text": OutputKind("a transcript", rb"(?!%b)[^\0]*\Z" % _OTHER_STARTS),
    "json": OutputKind("a JSON transcript", rb'\{"version": \d+, "lm_weight": ', signed=True),
    "ctm": formats.CTM_FILE,
    "srt": OutputKind("an SRT file", _SRT_START),
    "vtt": OutputKind("a WebVTT file", _VTT_START),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="[GRAPH] DECODE", help="graph and decode directories")
    parser.usage = "%(prog)s [options] [GRAPH] DECODE"
    add("--format", choices=list(_KINDS), help="default: by the ending of -o, or else text")
    add("--json", action="store_true", help="the same as --format json")
    add_output_option(parser)
    add("--data", help="data directory, to give times within the recordings of its segments")
    add("--keep-overlaps", action="store_true", help="keep all words of overlapping windows")
    add("--recording", metavar="ID", help="write this recording only")
    add("--output-dir", metavar="DIR", help="write subtitles there, a file for each recording")
    add("--review-below", type=confidence, metavar="P", help="only the less confident stretches")
    add("--grey-below", type=confidence, metavar="P", help="grey out less confident subtitle words")
    add("--line-width", type=int, metavar="N", help="columns of a subtitle line (default 42)")
    add("--calibration", metavar="FILE", help="from kaldi-py calibrate")
    add("--model", help="the decode's model (default: final.mdl beside the decode directory)")
    add("--frame-shift", type=float, metavar="SECONDS", help="default: found beside the model")
    add("--skip-untimed", action="store_true", help="leave out what cannot be word-aligned")
    add_word_options(parser)
    add_cmd_option(parser)
    add_decode_options(parser)


def _check(arguments: argparse.Namespace) -> None:
    name_paths(arguments, "graph", "decode")
    ending = arguments.output.removesuffix(".gz").rpartition(".")[2]
    if arguments.json and arguments.format not in (None, "json"):
        raise UsageError("give --json or --format, not both")
    ending = "json" if arguments.json else ending
    arguments.format = arguments.format or (ending if ending in _KINDS else "text")
    for option in ("output_dir", "grey_below", "line_width"):
        if getattr(arguments, option) is not None and arguments.format not in _SUBTITLES:
            raise UsageError(f"--{option.replace('_', '-')} is for --format srt and vtt")
    if arguments.line_width is not None and arguments.line_width < 1:
        raise UsageError("--line-width must be positive")
    if arguments.output_dir is not None and arguments.output != "-":
        raise UsageError("give -o or --output-dir, not both")
    check_output(arguments.output, _KINDS[arguments.format])


def _write_subtitles(transcript: Transcript, arguments: argparse.Namespace) -> None:
    format, folder, kind = arguments.format, arguments.output_dir, _KINDS[arguments.format]
    if folder is None and len(recordings := transcript.recordings()) > 1:
        raise KaldiPyError(
            f"a subtitle file is for one recording, and there are {len(recordings)}; give "
            f"--output-dir DIR for all, or for one --recording {printable(min(recordings))}"
            + ("" if arguments.data else ". With --data, segments are joined into recordings")
        )
    style = {name: getattr(arguments, name) for name in ("line_width", "grey_below")}
    texts = transcript.subtitles(format, **{name: value for name, value in style.items() if value})
    if folder is None:
        write_output(arguments.output, "".join(texts.values()), kind)
        return
    os.makedirs(folder, exist_ok=True)
    paths = {name: os.path.join(folder, key_file_name(name, format)) for name in texts}
    for path in paths.values():
        check_output(path, kind)
    for name, path in paths.items():
        write_output(path, texts[name], kind)


def run(arguments: argparse.Namespace) -> int:
    _check(arguments)
    format, below = arguments.format, arguments.review_below
    is_plain = format == "text" and below is None
    same_names = "data calibration model frame_shift encoding recording skip_untimed keep_overlaps"
    transcript = transcribe(
        arguments.decode,
        **decode_options(arguments),
        **{name: getattr(arguments, name) for name in (*same_names.split(), "cmd")},
        join_pieces=joins_pieces(arguments),
        times=True if format in ("ctm", *_SUBTITLES) else False if is_plain else None,
        confidences=format in ("json", "ctm") or below is not None or bool(arguments.grey_below),
        competitors=format == "json",
        progress=True,
    )
    warn(transcript.warnings)
    write = _WRITERS.get(format)
    if below is not None and format == "text":
        from kaldi_py.transcription.render.review import doubtful_runs

        lines = (run.line() for run in doubtful_runs(transcript.utterances, below))
        write_output(arguments.output, "".join(lines), _KINDS[format])
        return 0
    if below is not None:
        transcript = transcript.doubtful(below)
    if write is None:
        _write_subtitles(transcript, arguments)
        return 0
    with GuardedOutput(arguments.output, _KINDS[format]) as output:
        write(transcript, output.sink, output.end_entry)
    return 0
