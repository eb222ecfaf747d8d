"""Compute the error rate of any recogniser's output.

The files may be Kaldi text, plain lines, trn, STM and CTM, JSON, CSV, subtitles, MLF or folders;
one file may hold both sides. Nothing is normalised unless asked for. A reference with no
hypothesis counts as deletions.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kaldi_py.cli.arguments.text import (
    add_output_options,
    add_text_options,
    colour_of,
    open_output,
    text_options,
)
from kaldi_py.metrics.counts import ErrorCounts
from kaldi_py.metrics.error_rate import ErrorRate, rate_line
from kaldi_py.metrics.inputs import read_inputs
from kaldi_py.metrics.render.error_rate_text import summary
from kaldi_py.text.settings import TextSettings

if TYPE_CHECKING:
    import argparse

GROUP = "Scoring and diagnosis"
EXAMPLE = "kaldi-py wer --unit mixed --ignore-punctuation --alignments ref.txt hyp.txt"
_OUTPUT_START = rb'\{"version": \d+, "formats"|%[WCM]ER |[^\n]* sub \]\n  ref '


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("reference", help="the references, or a file that holds both sides")
    parser.add_argument("hypothesis", nargs="?", help="the hypotheses, or - for standard input")
    parser.add_argument("--alignments", action="store_true", help="show each wrong sentence")
    add_output_options(parser)
    add_text_options(parser)


def _wrong_sentences(result: ErrorRate, colour: str) -> Iterator[str]:
    from kaldi_py.metrics.render.alignment_view import AlignmentView, shown

    view = AlignmentView.for_output(colour)
    rows = zip(result.keys(), result.alignment.utterance_counts(), strict=True)
    for index, (key, counts) in enumerate(rows):
        if any(counts[1:]):
            line = rate_line(result.rules.rate_name, ErrorCounts(*counts))
            yield f"{shown(str(key))[0]}  {line.partition(' ')[2]}"
            yield from view.lines(result.steps(index))


def run(arguments: argparse.Namespace) -> int:
    sources = [path for path in (arguments.reference, arguments.hypothesis) if path is not None]
    with open_output(arguments.output, "an error rate", _OUTPUT_START, sources) as output:
        result = read_inputs(sources, TextSettings.of(**text_options(arguments))).error_rate()
        if arguments.json:
            from kaldi_py.metrics.render.error_rate_json import write_json

            write_json(result, output.write)
            return 0
        for line in _wrong_sentences(result, colour_of(arguments)) if arguments.alignments else ():
            output.write(line + "\n")
        output.write(summary(result))
    return 0
