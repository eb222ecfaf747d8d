"""Finds the tools and commands by name. Each is a module, so none needs registering."""

from __future__ import annotations

import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

GROUPS = [
    "Scoring and diagnosis",
    "Working with decodes",
    "Set-up",
    "Kaldi tools: error rates",
    "Kaldi tools: copying and weights",
    "Kaldi tools: paths",
    "Kaldi tools: size and shape",
    "Kaldi tools: merging",
    "Kaldi tools: health",
    "Kaldi tools: times and confidences",
    "Kaldi tools: language models",
]
SCTK_PROGRAMS = ("csrfilt.sh", "hubscr.pl", "sclite")
_FOLDER = __file__.rpartition("/")[0]


def names(kind: str) -> list[str]:
    """`kind` is "tools" or "commands"."""
    files = posix.listdir(f"{_FOLDER}/{kind}")
    return sorted(f[:-3].replace("_", "-") for f in files if f.endswith(".py") and f[0].isalpha())


def has(kind: str, name: str) -> bool:
    is_name = name[:1].isalpha() and name.replace("-", "").isalnum() and name.islower()
    return is_name and posix.access(f"{_FOLDER}/{kind}/{name.replace('-', '_')}.py", posix.F_OK)


def load(kind: str, name: str) -> ModuleType:
    module = f"kaldi_py.cli.{kind}.{name.replace('-', '_')}"
    __import__(module)
    return sys.modules[module]


def overview() -> str:
    """The text of `kaldi-py --help`."""
    groups: dict[str, list[str]] = {group: [] for group in GROUPS}
    for kind in ("commands", "tools"):
        for name in names(kind):
            module = load(kind, name)
            summary = (module.__doc__ or "").strip().partition("\n")[0]
            groups[module.GROUP].append(f"  {name:30}{summary}\n")
    sections = "".join(f"\n{group}\n{''.join(lines)}" for group, lines in groups.items() if lines)
    return (
        "usage: kaldi-py COMMAND [options] ...\n"
        f"{sections}\n"
        f"Stand-ins for NIST's SCTK: {', '.join(SCTK_PROGRAMS)}\n\n"
        "`kaldi-py COMMAND --help` gives the options and an example.\n"
    )


def suggestion(name: str) -> str:
    import difflib

    from kaldi_py.cli.tool_support.not_provided import is_other_kaldi_tool

    known, name = names("commands") + names("tools"), name.replace("_", "-")
    if is_other_kaldi_tool(name, bool(difflib.get_close_matches(name, known, cutoff=0.89))):
        return "this Kaldi tool is not provided, so use Kaldi's own (kaldi-py --help lists ours)"
    close = [f"lattice-{name}"] if f"lattice-{name}" in known else []
    close = close or difflib.get_close_matches(name, known, n=1)
    return f"did you mean '{close[0]}'?" if close else "see kaldi-py --help"
