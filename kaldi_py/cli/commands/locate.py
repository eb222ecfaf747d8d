"""Print the path of a scoring script, to link a recipe's local/score.sh to."""

from __future__ import annotations

import argparse
from importlib import metadata
from pathlib import Path

import kaldi_py
from kaldi_py.errors import KaldiPyError

GROUP = "Set-up"
EXAMPLE = 'mv local/score.sh local/score.sh.kaldi && ln -s "$(kaldi-py locate score.sh)" local/'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", choices=["score.sh", "score_cer.sh", "score_sclite.sh"])


def run(arguments: argparse.Namespace) -> int:
    root = Path(kaldi_py.__file__).parent.parent
    if (root / "setup.py").exists():
        places = [root / "scripts" / arguments.script]
    else:
        installed = metadata.files("kaldi_py") or []
        places = [Path(file.locate()) for file in installed if file.name == arguments.script]
    if not places or not places[0].exists():
        raise KaldiPyError(f"{arguments.script} is missing from this installation")
    print(places[0].resolve())
    return 0
