"""Tell whether one system is better than another, and where they differ.

A and B are scored decode directories, each taken at its best cell, or hypothesis files with
--ref. The difference is tested by a paired bootstrap over utterances, and over speakers.
"""

from __future__ import annotations

import argparse
import os

from kaldi_py.cli.arguments.text import add_output_options, add_text_options, print_json, text_rules
from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.comparison import Comparison
from kaldi_py.metrics.render.alignment_view import AlignmentView
from kaldi_py.metrics.render.comparison_text import change_lines, summary_lines, verdict
from kaldi_py.scoring.scored_decodes import best_hypotheses, common_reference, recorded_speakers
from kaldi_py.table.outputs import print_text
from kaldi_py.table.text import read_mapping
from kaldi_py.text.formats.reading import read_texts, read_utf8
from kaldi_py.text.transcripts import Transcripts

GROUP = "Scoring and diagnosis"
EXAMPLE = "kaldi-py compare exp/tri1/decode_test exp/tri2/decode_test"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="the baseline: a decode directory or a text file")
    parser.add_argument("b", metavar="B", help="the other system")
    parser.add_argument(
        "--ref", help="file of references (default: what the decodes were scored on)"
    )
    parser.add_argument(
        "--utt2spk", help="file of speakers (default: the one beside a Kaldi `text`)"
    )
    parser.add_argument(
        "--top", type=int, default=5, metavar="N", help="changes to show (default: 5)"
    )
    add_output_options(parser)
    add_text_options(parser, mode="strict")


def _read(arguments: argparse.Namespace, decodes: list[str]) -> list[Transcripts]:
    systems = arguments.a, arguments.b
    paths = [best_hypotheses(s, arguments.unit) if s in decodes else s for s in systems]
    if arguments.ref:
        return read_texts([arguments.ref, *paths], arguments.format, arguments.encoding)[0]
    if files := [system for system in systems if system not in decodes]:
        raise KaldiPyError(f"{files[0]} is not a decode directory; to compare files, give --ref")
    reference = common_reference(decodes, arguments.encoding)
    return [
        reference,
        *(Transcripts(read_utf8(p, arguments.encoding), p, reference) for p in paths),
    ]


def _add_speakers(
    comparison: Comparison, arguments: argparse.Namespace, decodes: list[str]
) -> None:
    if arguments.utt2spk:
        return comparison.add_speakers(read_mapping(arguments.utt2spk), arguments.utt2spk)
    keys = [utterance.key for utterance in comparison.utterances]
    folder, name = os.path.split(arguments.ref or "")
    if name == "text" and os.path.exists(path := os.path.join(folder, "utt2spk")):
        speaker_of = read_mapping(path)
    else:
        speaker_of = recorded_speakers(decodes[0], keys) if decodes else {}
    if all(key in speaker_of for key in keys):
        comparison.add_speakers(speaker_of, "utt2spk")


def run(arguments: argparse.Namespace) -> int:
    rules = text_rules(arguments)
    decodes = list(filter(os.path.isdir, [arguments.a, arguments.b]))
    reference, a, b = _read(arguments, decodes)
    comparison = Comparison(reference, a, b, rules, arguments.mode)
    _add_speakers(comparison, arguments, decodes)
    if arguments.json:
        print_json(comparison.as_dict() | {"verdict": verdict(comparison)})
        return 0
    view = AlignmentView.for_output(arguments.color)
    lines = [*summary_lines(comparison), *change_lines(comparison, max(arguments.top, 0), view)]
    print_text("".join(line + "\n" for line in lines))
    return 0
