"""Finds OpenFst's own fstproject, so that our stand-in never takes its place."""

from __future__ import annotations

import os

_NEW_SPELLING = {
    "--project_output": "--project_type=output",
    "--project_output=true": "--project_type=output",
    "--project_output=false": "--project_type=input",
}


def find_fstproject() -> str | None:
    """Return the first fstproject on the PATH that does not lead back to us."""
    for folder in os.environ.get("PATH", "").split(os.pathsep):
        path = os.path.join(folder or ".", "fstproject")
        if os.path.isfile(path) and os.access(path, os.X_OK) and not is_ours(path):
            return path
    return None


def is_ours(path: str) -> bool:
    with open(path, "rb") as file:
        start = file.read(4096)
    return start.startswith(b"#!") and (b"kaldi_py" in start or b"kaldi-py" in start)


def suits_recipes(program: str) -> bool:
    """Say whether it takes `--project_output`, which OpenFst 1.8 renamed."""
    import subprocess

    shown = subprocess.run([program, "--help"], stdin=subprocess.DEVNULL, capture_output=True)
    return b"--project_output" in shown.stdout + shown.stderr


def respelled_for(program: str, arguments: list[str]) -> list[str]:
    if _NEW_SPELLING.keys().isdisjoint(arguments) or suits_recipes(program):
        return arguments
    return [_NEW_SPELLING.get(word, word) for word in arguments]
