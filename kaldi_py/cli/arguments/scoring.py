"""The options of Kaldi's scoring scripts, for the commands that score."""

from __future__ import annotations

from kaldi_py.cli.command import boolean
from kaldi_py.errors import KaldiPyError
from kaldi_py.scoring.settings import MEASURES, ScoreSettings

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse
    from typing import Any

_DEFAULTS: dict[str, Any] = (ScoreSettings.__init__.__kwdefaults__ or {}) | {"progress": True}


def add_score_options(
    parser: argparse.ArgumentParser, without: tuple[str, ...] = (), unit: str | None = "word"
) -> None:
    """`unit` is the default. None leaves it to how the decode was scored."""
    defaults = _DEFAULTS | {"unit": unit}

    def option(name: str, text: str, **details: Any) -> None:
        if name in without:
            return
        default = defaults[name.replace("-", "_")]
        shown = "" if default is None else f" (default: {str(default).lower()})"
        parser.add_argument(f"--{name}", default=default, help=text + shown, **details)

    flag = {"type": boolean, "metavar": "true|false"}
    option("min-lmwt", "lowest LM weight", type=int, metavar="N")
    option("max-lmwt", "highest LM weight", type=int, metavar="N")
    option("word-ins-penalty", "penalties to try", metavar="LIST")
    follows = "" if unit else " (default: as the decode was, or word)"
    option("unit", f"score words, characters, or both in one pass{follows}", choices=list(MEASURES))
    option("encoding", "of the words, to split them into characters")
    option("stats", "write wer_details", **flag)
    option(
        "decode-mbr", "decode for minimum Bayes risk (default: as --params-from, or false)", **flag
    )
    option("beam", "pruning beam before MBR decoding (default: likewise, or 6)", type=float)
    option("search", "go past the grid's edge and refine the penalty", **flag)
    option("params-from", "score only at the cell chosen there", metavar="DEV_DECODE")
    option("cmd", "launcher of a job per lattice file; run.pl works in process")


def score_settings(arguments: argparse.Namespace) -> ScoreSettings:
    return ScoreSettings(**{name: getattr(arguments, name, d) for name, d in _DEFAULTS.items()})


def expand_arguments(words: list[str]) -> list[str]:
    """Let `--search` stand without `true`, and put the options of `--config` files first."""
    expanded, configured = [], []
    for place, word in enumerate(words):
        following = words[place + 1 : place + 2]
        bare = word == "--search" and following not in (["true"], ["false"])
        expanded.append("--search=true" if bare else word)
        if word == "--config" and following:
            configured += _config_options(following[0])
        elif word.startswith("--config="):
            configured += _config_options(word.partition("=")[2])
    return configured + expanded


def _config_options(path: str) -> list[str]:
    """Kaldi sources the file as shell. Recipes share it between scripts, so other names pass."""
    import shlex

    from kaldi_py.table.inputs import open_file
    from kaldi_py.table.text import read_text

    options = []
    lines = read_text(open_file(path)).decode(errors="surrogateescape").split("\n")
    for number, line in enumerate(lines, 1):
        try:
            assignments = shlex.split(line, comments=True)
        except ValueError:
            assignments = [""]
        for assignment in assignments:
            name, equals, value = assignment.rstrip(";").partition("=")
            wanted = name in _DEFAULTS and name != "progress"
            if name != "export" and (not equals or (wanted and ("$" in value or "`" in value))):
                raise KaldiPyError(f"{path}: line {number}: expected a plain name=value")
            if wanted:
                options.append(f"--{name}={value}")
    return options
