"""A quicker start than pip's script gives, for the tools that a recipe starts by the hundred."""

from __future__ import annotations

import os
import sys

import kaldi_py
from kaldi_py.table.outputs import write_file

# The longest #! line that every Linux kernel reads whole.
_LONGEST_LINE = 127
_SCRIPT = """{first_line}
# Made by kaldi-py link. It skips the search for packages unless they have moved since.
import posix, sys
if sys.hexversion >> 16 == {version} and posix.access({package!a}, 0):
    sys.path[:] = {path!a}
else:
    import site
    site.main()
from kaldi_py.cli.main import main
main()
"""


def write_launcher(directory: str) -> str | None:
    """Write a program named kaldi-py into a hidden folder there, for links to point at.

    None if a #! line cannot name this interpreter.
    """
    first_line = f"#!{sys.executable} -S"
    if len(first_line.split()) > 2 or len(first_line) > _LONGEST_LINE or not first_line.isascii():
        return None
    package = os.path.abspath(kaldi_py.__file__)
    home = os.path.dirname(os.path.dirname(package))
    folders = [os.path.abspath(folder) for folder in sys.path[1:] if os.path.exists(folder)]
    path = folders if home in folders else [*folders, home]
    launcher = os.path.abspath(f"{directory}/.kaldi-py/kaldi-py")
    os.makedirs(os.path.dirname(launcher), exist_ok=True)
    places = {"version": sys.hexversion >> 16, "package": package, "path": path}
    write_file(launcher, _SCRIPT.format(first_line=first_line, **places))
    os.chmod(launcher, os.stat(launcher).st_mode | 0o111)
    return launcher
