"""Say why a system errs: findings on the terminal, as JSON, or as an HTML page.

kaldi-py report DECODE             a decode directory, as it was scored
kaldi-py report DATA GRAPH DECODE  scored afresh from its lattices; nothing is written there
kaldi-py report REF HYP            any recogniser's text; one file will do if it holds both
"""

from __future__ import annotations

import argparse
import gc

from kaldi_py.cli.arguments.decode import add_decode_options, add_output_option, decode_options
from kaldi_py.cli.arguments.text import add_text_options, text_options
from kaldi_py.cli.command import UsageError
from kaldi_py.recipe.outputs import OutputKind, check_output, write_output

GROUP = "Scoring and diagnosis"
EXAMPLE = "kaldi-py report exp/tri1/decode_dev --html report.html"

_REPORT = OutputKind("a report", rb'%[WCM]ER .*\n%SER |\{\s*"version": ?\d+,\s*"sources"')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="one of the three forms above")
    add("--html", metavar="FILE", help="also write a page that works offline")
    add("--json", action="store_true", help="print everything as data, in place of the summary")
    add_output_option(parser)
    add("--lang", choices=("en", "zh"), default="en", help="of the report (default: en)")
    add("--data", metavar="DIR", help="data directory, for utt2spk and every other utt2* file")
    add("--by", action="append", default=[], metavar="FILE", help="one more utt2* file to group by")
    add("--keywords", metavar="FILE", help="words or phrases, one a line, for precision and recall")
    add_decode_options(parser)
    add_text_options(parser, mode="all for text files, present for a decode")
    parser.set_defaults(mode=None)


def run(arguments: argparse.Namespace) -> int:
    from kaldi_py.metrics.render.error_rate_json import as_json
    from kaldi_py.reporting.build import report

    if arguments.html == arguments.output:
        raise UsageError("the page and the summary need different files; give -o another name")
    check_output(arguments.output, _REPORT)
    # A report is many small objects with no cycles, which the collector would keep rescanning.
    gc.disable()
    own = {name: getattr(arguments, name) for name in ("data", "by", "keywords", "html", "lang")}
    options = {**own, **decode_options(arguments), **text_options(arguments)}
    result = report(*arguments.inputs, progress=True, **options)
    content = as_json(result.as_dict()) + b"\n" if arguments.json else f"{result}\n"
    write_output(arguments.output, content, _REPORT)
    return 0
