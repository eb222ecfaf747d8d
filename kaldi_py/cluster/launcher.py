"""What `--cmd` asks for. This is all of the package that a run in process imports."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.cluster.jobs import Cluster

IN_PROCESS = "run.pl"


class _NoCluster:
    def __enter__(self) -> None:
        return None

    def __exit__(self, *error: object) -> None:
        pass


def launcher_words(cmd: str) -> list[str]:
    """Split as a recipe's unquoted `$cmd` is, since quotes in options are for the launcher's shell.

    The program alone may be quoted, for a path with spaces.
    """
    text = cmd.lstrip()
    if text.startswith(("'", '"')):
        program, closed, options = text[1:].partition(text[0])
        if program and closed:
            return [program, *options.split()]
    return text.split()


def cluster_for(cmd: str, directory: str, command: str) -> Cluster | _NoCluster:
    """Return a context for all of a command's work. It gives None for work in process."""
    launcher = launcher_words(cmd)
    if not launcher or os.path.basename(launcher[0]) == IN_PROCESS:
        return _NoCluster()
    from kaldi_py.cluster.jobs import Cluster

    return Cluster(launcher, os.path.join(directory, f"kaldi-py-jobs.{command}"))
