"""Tell whether one system is better than another, and where they differ.

A and B are decode directories, each taken as it was tuned, or hypothesis files in any format of
`wer`. The difference is tested by a paired bootstrap over utterances, and over speakers.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from kaldi_py.cli.arguments.decode import add_decode_options, decode_options
from kaldi_py.cli.arguments.text import (
    add_output_options,
    add_text_options,
    colour_of,
    open_output,
    text_options,
)
from kaldi_py.metrics.render.alignment_view import AlignmentView
from kaldi_py.metrics.render.comparison_text import change_lines, summary_lines
from kaldi_py.metrics.render.error_rate_json import as_json
from kaldi_py.reporting.results.comparing import compare

if TYPE_CHECKING:
    import argparse

GROUP = "Scoring and diagnosis"
EXAMPLE = "kaldi-py compare exp/tri1/decode_test exp/tri2/decode_test"
_OUTPUT_START = rb'\{"version": \d+, "rules"|A  %[WCM]ER '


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
    parser.add_argument("--html", metavar="FILE", help="also write a page with both side by side")
    parser.add_argument("--lang", choices=("en", "zh"), default="en", help="of that page")
    add_output_options(parser)
    add_decode_options(parser, without=("graph", "params_from"))
    add = parser.add_argument_group("the decodes: once for both, or twice for A and B").add_argument
    add("--graph", action="append", help="graph or lang directory (default: the decode's own)")
    add("--params-from", action="append", metavar="DEV_DECODE", help="use what was tuned there")
    add_text_options(parser, mode="strict")


def run(arguments: argparse.Namespace) -> int:
    inputs = [arguments.a, arguments.b, arguments.ref or ""]
    with open_output(arguments.output, "a comparison", _OUTPUT_START, inputs) as output:
        comparison = compare(
            arguments.a,
            arguments.b,
            ref=arguments.ref,
            utt2spk=arguments.utt2spk,
            html=arguments.html,
            lang=arguments.lang,
            **decode_options(arguments),
            **text_options(arguments),
        )
        if arguments.json:
            output.write(as_json(comparison.as_dict()) + b"\n")
            return 0
        view = AlignmentView.for_output(colour_of(arguments))
        changes = change_lines(comparison, max(arguments.top, 0), view)
        output.write("".join(line + "\n" for line in [*summary_lines(comparison), *changes]))
    return 0
