"""Compute the error rate of any recogniser's output.

The files may be Kaldi text, sclite trn, or plain parallel lines. Nothing is normalised unless
asked for. A reference with no hypothesis counts as deletions.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from kaldi_py.cli.arguments.text import (
    add_output_options,
    add_text_options,
    print_json,
    text_options,
)
from kaldi_py.metrics.error_rate import ErrorRate, rate_line
from kaldi_py.metrics.inputs import read_inputs
from kaldi_py.metrics.render.alignment_view import AlignmentView, shown
from kaldi_py.metrics.render.error_rate_text import summary
from kaldi_py.table.outputs import print_text
from kaldi_py.text.settings import TextSettings

GROUP = "Scoring and diagnosis"
EXAMPLE = "kaldi-py wer --unit mixed --ignore-punctuation --alignments ref.txt hyp.txt"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("reference", help="file of references")
    parser.add_argument("hypothesis", help="file of hypotheses, or - for standard input")
    parser.add_argument("--alignments", action="store_true", help="show each wrong sentence")
    add_output_options(parser)
    add_text_options(parser)


def _wrong_sentences(result: ErrorRate, view: AlignmentView) -> Iterator[str]:
    for utterance in result.utterances:
        if utterance.counts.errors:
            line = rate_line(result.rules.rate_name, utterance.counts)
            yield f"{shown(str(utterance.key))[0]}  {line.partition(' ')[2]}"
            yield from view.lines(utterance.steps)


def run(arguments: argparse.Namespace) -> int:
    settings = TextSettings.of(**text_options(arguments))
    result = read_inputs([arguments.reference, arguments.hypothesis], settings).error_rate()
    formats = result.formats
    if arguments.json:
        print_json({"formats": formats} | result.as_dict())
        return 0
    if arguments.alignments:
        lines = _wrong_sentences(result, AlignmentView.for_output(arguments.color))
        print_text("".join(line + "\n" for line in lines))
    print_text(summary(result) + f"read as: {', '.join(dict.fromkeys(formats))}\n")
    return 0
