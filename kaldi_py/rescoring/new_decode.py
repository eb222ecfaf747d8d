"""An output directory that appears whole or not at all."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Sequence
from typing import Any

from kaldi_py.errors import KaldiPyError
from kaldi_py.recipe.transitional import graph_beside
from kaldi_py.table.outputs import write_file

RECORD = "second_pass.json"
_RESULT = re.compile(
    rf"lat\..*\.gz|[wc]er_\d.*|num_jobs|words\.txt|scoring_kaldi|[wc]er_held_out|kaldi_py\.json|{RECORD}"
)


def graph_of(decode: str, graph: str | None) -> str:
    if found := graph or graph_beside(decode):
        return found
    raise KaldiPyError(f"cannot tell which words.txt {decode} has; give its directory as --graph")


def read_record(decode: str) -> dict[str, Any]:
    """How a directory was made; empty if not by us."""
    path = f"{decode}/{RECORD}"
    try:
        with open(path, encoding="utf-8", errors="surrogateescape") as file:
            return dict(json.load(file))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError):
        raise KaldiPyError(f"{path}: the file is damaged") from None


class NewDecode:
    """Fill `draft`, call `publish`, then score in place, since result files hold their own path.

    An error in the `with` block brings back what was there before. Only our own earlier results
    are ever replaced, and other files in the directory stay.
    """

    def __init__(self, directory: str, inputs: Sequence[str]) -> None:
        self._target = os.path.realpath(directory)
        earlier = os.listdir(directory) if os.path.exists(directory) else []
        if self._target in map(os.path.realpath, inputs):
            raise KaldiPyError(f"{directory} is an input, so it cannot be the output")
        results = sorted(filter(_RESULT.fullmatch, earlier))
        if results and RECORD not in results:
            raise KaldiPyError(
                f"{directory} has {results[0]} from another program; name a new directory"
            )
        self._made = not os.path.exists(directory)
        self._published = False
        self.scratch = f"{self._target}/.kaldi-py-{os.urandom(6).hex()}.part"
        self.draft = f"{self.scratch}/new"
        self._aside = f"{self.scratch}/old"

    def __enter__(self) -> NewDecode:
        os.makedirs(self.draft)
        os.mkdir(self._aside)
        return self

    def publish(self, record: dict[str, Any]) -> None:
        write_file(
            f"{self.draft}/{RECORD}", json.dumps(record, indent=2, ensure_ascii=False) + "\n"
        )
        _move_results(self._target, self._aside)
        self._published = True
        _move_results(self.draft, self._target)

    def __exit__(self, error_type: object, *details: object) -> None:
        if error_type is not None:
            if self._published:
                _move_results(self._target, self.draft)
            _move_results(self._aside, self._target)
        shutil.rmtree(self.scratch)
        if self._made and not os.listdir(self._target):
            os.rmdir(self._target)


def _move_results(source: str, target: str) -> None:
    """No scoring script starts without lat.1.gz, so that comes last."""
    names = filter(_RESULT.fullmatch, os.listdir(source))
    for name in sorted(names, key=lambda name: name == "lat.1.gz"):
        os.replace(f"{source}/{name}", f"{target}/{name}")
