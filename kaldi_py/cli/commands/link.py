"""Make the tools callable by their Kaldi names.

Each name becomes a symbolic link to kaldi-py. A file that is not such a link is never replaced.
The stand-in for fstproject is left out where OpenFst's own already serves the recipes.
"""

from __future__ import annotations

import argparse
import os
import shutil
import sys
import sysconfig

from kaldi_py.cli import catalog
from kaldi_py.cli.tool_support import openfst
from kaldi_py.errors import KaldiPyError

GROUP = "Set-up"
EXAMPLE = "kaldi-py link ~/kaldi-py-bin && export PATH=~/kaldi-py-bin:$PATH"

_PROGRAM = "kaldi-py"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", nargs="?", help="where to put them (default: beside kaldi-py)")


def _program() -> str:
    if os.path.basename(sys.argv[0]) == _PROGRAM:
        return os.path.abspath(sys.argv[0])
    found = shutil.which(_PROGRAM, path=sysconfig.get_path("scripts")) or shutil.which(_PROGRAM)
    if not found:
        raise KaldiPyError(f"the {_PROGRAM} program is not installed; run `pip install .` first")
    return os.path.abspath(found)


def _is_ours(path: str) -> bool:
    return os.path.islink(path) and os.path.basename(os.readlink(path)) == _PROGRAM


def _needs_fstproject(directory: str) -> bool:
    path = os.path.join(directory, "fstproject")
    if os.path.lexists(path):
        return _is_ours(path)
    found = openfst.find_fstproject()
    return not (found and openfst.suits_recipes(found))


def run(arguments: argparse.Namespace) -> int:
    program = _program()
    directory = arguments.directory or os.path.dirname(program)
    os.makedirs(directory, exist_ok=True)
    names = catalog.names("tools")
    if not _needs_fstproject(directory):
        names.remove("fstproject")
    taken = []
    for name in names:
        path = os.path.join(directory, name)
        if _is_ours(path):
            if os.readlink(path) == program:
                continue
            os.unlink(path)
        if os.path.lexists(path):
            taken.append(name)
        else:
            os.symlink(program, path)
    print(f"{len(names) - len(taken)} tools are linked in {directory}")
    if taken:
        sys.stdout.flush()
        raise KaldiPyError(
            f"{directory} has other files named {', '.join(taken)}; they were left alone. "
            "Link into a directory of its own and put that first on the PATH"
        )
    return 0
