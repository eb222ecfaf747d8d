"""Make the tools callable by their Kaldi names.

Each name becomes a symbolic link to a quick launcher. No other file is ever replaced.
The stand-in for fstproject is left out where OpenFst's own already serves the recipes, and
those for SCTK's sclite, hubscr.pl and csrfilt.sh where there is a real SCTK.
"""

from __future__ import annotations

import argparse
import glob
import os
import shutil
import sys
import sysconfig

from kaldi_py.cli import catalog
from kaldi_py.cli.launcher import write_launcher
from kaldi_py.cli.sctk.real import find_real
from kaldi_py.cli.tool_support import openfst
from kaldi_py.errors import KaldiPyError, some_keys

GROUP = "Set-up"
EXAMPLE = "kaldi-py link ~/kaldi-py-bin && export PATH=~/kaldi-py-bin:$PATH"

_PROGRAM = "kaldi-py"
_SCTK_FOLDER = "tools/sctk/bin"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", nargs="?", help="where to put them (default: beside kaldi-py)")
    parser.add_argument(
        "--kaldi-root", metavar="DIR", help="make this unbuilt Kaldi ready to score"
    )
    parser.add_argument(
        "--sctk", action="store_true", help="stand in for SCTK even if there is one"
    )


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


def _make_entry(path: str, program: str) -> None:
    if not (os.path.islink(path) and os.readlink(path) == program):
        if os.path.lexists(path):
            os.unlink(path)
        os.symlink(program, path)


def _link(paths: list[str], program: str) -> list[str]:
    """Make each entry, and return the names of those whose place holds something else."""
    taken = [path for path in paths if os.path.lexists(path) and not _is_ours(path)]
    for path in paths:
        if path not in taken:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            _make_entry(path, program)
    return list(map(os.path.basename, taken))


def _tools(fstproject_directory: str) -> list[str]:
    names = catalog.names("tools")
    return [n for n in names if n != "fstproject" or _needs_fstproject(fstproject_directory)]


def _other_sctk(directory: str) -> str | None:
    """The folder of a real SCTK that stand-ins in `directory` might hide."""
    if _is_ours(os.path.join(directory, "sclite")):
        return None
    folders = [directory, *os.environ.get("PATH", "").split(os.pathsep)]
    if root := os.environ.get("KALDI_ROOT"):
        folders.append(f"{root}/{_SCTK_FOLDER}")
    found = find_real("sclite", folders)
    return found and os.path.dirname(found)


def _link_directory(directory: str, sctk: bool) -> None:
    program = write_launcher(directory) or _program()
    real = None if sctk else _other_sctk(directory)
    names = [*_tools(directory), *(() if real else catalog.SCTK_PROGRAMS)]
    taken = _link([os.path.join(directory, name) for name in names], program)
    print(f"{len(names) - len(taken)} tools are linked in {directory}")
    if real:
        print(f"The SCTK in {real} is left to score; --sctk links our stand-ins for it too")
    if taken:
        sys.stdout.flush()
        raise KaldiPyError(
            f"{directory} has other files named {', '.join(taken)}; they were left alone. "
            "Link into a directory of its own and put that first on the PATH"
        )


def _link_clone(root: str) -> None:
    """Each tool goes where building Kaldi would put it, so that a later build replaces it."""
    if not (os.path.isdir(f"{root}/src") and os.path.isdir(f"{root}/tools")):
        raise KaldiPyError(f"{root} has no src/ and tools/, so it is not a clone of Kaldi")
    program = write_launcher(f"{root}/tools") or _program()
    sources = glob.glob(f"{glob.escape(root)}/src/*bin/*.cc")
    homes = {os.path.basename(path)[:-3]: os.path.dirname(path) for path in sources}
    homes["fstproject"] = f"{root}/src/fstbin"
    names = _tools(homes["fstproject"])
    if os.path.exists(f"{root}/tools/openfst/bin/fstproject"):
        names = [name for name in names if name != "fstproject"]
    taken = _link([f"{homes.get(name, f'{root}/src/bin')}/{name}" for name in names], program)
    print(f"{len(names) - len(taken)} tools are linked in {root}/src")
    if taken:
        print(f"{len(taken)} that are there already were left alone: {some_keys(taken)}")
    sctk = f"{root}/{_SCTK_FOLDER}"
    if find_real("sclite", [sctk]):
        print(f"The SCTK in {sctk} was left alone")
        return
    taken = _link([f"{sctk}/{name}" for name in catalog.SCTK_PROGRAMS], program)
    print(f"{len(catalog.SCTK_PROGRAMS) - len(taken)} stand-ins for SCTK are linked in {sctk}")
    if taken:
        print(f"Other files were left alone there: {', '.join(taken)}")


def run(arguments: argparse.Namespace) -> int:
    if arguments.kaldi_root is None:
        _link_directory(arguments.directory or os.path.dirname(_program()), arguments.sctk)
    elif arguments.directory or arguments.sctk:
        raise KaldiPyError("--kaldi-root goes without a directory and without --sctk")
    else:
        _link_clone(arguments.kaldi_root)
    return 0
