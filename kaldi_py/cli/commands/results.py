"""Print the error rates of every decode below a folder, as systems by test sets.

Fresh results are taken as they lie, whoever wrote them. A decode that is unscored or stale is
scored, in memory unless --write is given. One that cannot be is listed with the reason.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from kaldi_py.cli.arguments.decode import add_output_option
from kaldi_py.errors import KaldiPyError
from kaldi_py.recipe.outputs import GuardedOutput, OutputKind
from kaldi_py.reporting.results.table import results
from kaldi_py.reporting.results.table_text import FORMATS

if TYPE_CHECKING:
    import argparse

GROUP = "Scoring and diagnosis"
EXAMPLE = "kaldi-py results exp --tune-on dev --baseline tri1"
_TABLE = OutputKind(
    "a table of results", rb'(?:\| )?%[WC]ER |(?:\xef\xbb\xbf)?system,|\{"version": \d+, "measure"'
)
_SUFFIXES = {"md": "markdown", "csv": "csv", "json": "json"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", nargs="+", metavar="FOLDER", help="such as exp")
    add("--tune-on", metavar="SET", help="apply each system's settings on this set to the rest")
    add("--baseline", metavar="SYSTEM", help="mark the significant differences from this system")
    add("--unit", choices=["word", "char"], help="default: char if the recipe scores those")
    add("--nist", action="store_true", help="take sclite's results where a decode has both kinds")
    add("--graph", help="graph or lang directory, for decodes whose own is not found")
    add("--write", action="store_true", help="store what has to be scored, as `score` would")
    add("--cmd", default="run.pl", help="launcher of a job per lattice file (default: in process)")
    add("--format", choices=list(FORMATS), help="default: by the output's suffix, or else text")
    add("--json", action="store_const", const="json", dest="format", help="--format json")
    add_output_option(parser)


def run(arguments: argparse.Namespace) -> int:
    names = ("tune_on", "baseline", "unit", "nist", "graph", "write", "cmd")
    format = arguments.format or _SUFFIXES.get(arguments.output.rpartition(".")[2].lower(), "text")
    with GuardedOutput(arguments.output, _TABLE) as output:
        options = {name: getattr(arguments, name) for name in names}
        table = results(*arguments.folders, progress=True, **options)
        if not table.figures:
            reasons = "".join(f"\n  {each.decode}: {each.reason}" for each in table.problems)
            raise KaldiPyError(f"no decode has a figure:{reasons}")
        output.write(table.render(format))
    return 0
