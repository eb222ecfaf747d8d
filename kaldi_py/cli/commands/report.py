"""Say why a system errs: findings on the terminal, as JSON, or as an HTML page.

kaldi-py report DECODE             a decode directory, as it was scored
kaldi-py report DATA GRAPH DECODE  scored afresh from its lattices; nothing is written there
kaldi-py report REF HYP            two text files, from any recogniser
"""

from __future__ import annotations

import argparse
import gc
import os

from kaldi_py.cli.arguments.text import add_text_options, print_json, text_rules
from kaldi_py.cli.command import UsageError
from kaldi_py.errors import KaldiPyError
from kaldi_py.table.outputs import print_text, write_unless_input
from kaldi_py.text.formats.reading import read_utf8

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.reporting.diagnosis import Report

GROUP = "Scoring and diagnosis"
EXAMPLE = "kaldi-py report exp/tri1/decode_dev --html report.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="one of the three forms above")
    add("--html", metavar="FILE", help="also write a page that works offline")
    add("--json", action="store_true", help="print everything as data, in place of the summary")
    add("--lang", choices=("en", "zh"), default="en", help="of the report (default: en)")
    add("--data", metavar="DIR", help="data directory, for utt2spk and every other utt2* file")
    add("--graph", metavar="DIR", help="directory with the decode's words.txt")
    add("--by", action="append", default=[], metavar="FILE", help="one more utt2* file to group by")
    add("--keywords", metavar="FILE", help="words or phrases, one a line, for precision and recall")
    add("--params-from", metavar="DEV_DECODE", help="report at the cell chosen there")
    add_text_options(parser, mode="all for text files, present for a decode")
    parser.set_defaults(mode=None)


def _keywords(path: str | None, encoding: str | None) -> list[str]:
    if path is None:
        return []
    text = read_utf8(path, encoding).decode(errors="surrogateescape")
    if not text.strip():
        raise KaldiPyError(f"{path} has no keywords")
    return text.split("\n")


def _report(arguments: argparse.Namespace) -> Report:
    from kaldi_py.reporting.build import report_decode, report_texts

    inputs = arguments.inputs
    options = {"rules": text_rules(arguments), "encoding": arguments.encoding, "by": arguments.by}
    options["keywords"] = _keywords(arguments.keywords, arguments.encoding)
    options |= {"mode": arguments.mode} if arguments.mode else {}
    if len(inputs) == 2 and not any(map(os.path.isdir, inputs)):
        if arguments.graph or arguments.params_from:
            raise UsageError("--graph and --params-from are for a decode directory")
        return report_texts(*inputs, format=arguments.format, data=arguments.data, **options)
    options |= {"params_from": arguments.params_from, "progress": True}
    if len(inputs) == 1 and not os.path.isfile(inputs[0]):
        return report_decode(inputs[0], arguments.data, arguments.graph, **options)
    if len(inputs) == 3 and not (arguments.data or arguments.graph):
        return report_decode(inputs[2], inputs[0], inputs[1], afresh=True, **options)
    raise UsageError("give DECODE, or DATA GRAPH DECODE, or REF HYP; see kaldi-py report --help")


def run(arguments: argparse.Namespace) -> int:
    from kaldi_py.reporting.render.json_form import as_dict
    from kaldi_py.reporting.render.terminal import as_summary

    # A report is many small objects with no cycles, which the collector would keep rescanning.
    gc.disable()
    report = _report(arguments)
    if arguments.html:
        from kaldi_py.reporting.render.report_page import report_page

        write_unless_input(arguments.html, report_page(report, arguments.lang))
    if arguments.json:
        print_json(as_dict(report, arguments.lang))
    else:
        print_text(as_summary(report, arguments.lang))
    return 0
