"""The names of the files that Kaldi's scoring scripts leave in a decode directory."""

from __future__ import annotations

import os

from kaldi_py.recipe.cells import Cell

RESULTS = "scoring_kaldi"
MEASURES = ("wer", "cer")
_DETAILS = ("lmwt", "wip", "per_utt", "per_spk", "ops")


def reference_name(measure: str = "wer") -> str:
    return f"{RESULTS}/test_filt{'.chars' if measure == 'cer' else ''}.txt"


def hypothesis_name(cell: Cell, measure: str = "wer") -> str:
    suffix = ".chars" if measure == "cer" else ""
    return f"{RESULTS}/penalty_{cell.wip}/{cell.lm_weight}{suffix}.txt"


def best_name(measure: str) -> str:
    return f"{RESULTS}/best_{measure}"


def origin_name(measure: str) -> str:
    """The file that says on which dev set a test set's cell was chosen."""
    return f"{RESULTS}/{measure}_params_from"


def held_out_name(measure: str) -> str:
    """A second `wer_*` file beside a lone cell, so that `grep WER wer_*` prints the cell's path."""
    return f"{measure}_held_out"


def cell_files(decode: str, measure: str) -> dict[Cell, str]:
    """The name of each `wer_*` or `cer_*` file, in grid order. `wer_9_0.0` hides a `wer_9`."""
    names = sorted(name for name in os.listdir(decode) if name.startswith(measure))
    found = {cell: name for name in names if (cell := Cell.from_file_name(name))}
    return dict(sorted(found.items(), key=lambda item: (item[0].penalty, item[0].lm_weight)))


def figure_files(decode: str, measure: str) -> list[str]:
    """The existing files from which a script or a person would take a measure's rate."""
    names = [n for n in os.listdir(decode) if n.startswith(measure) and Cell.from_file_name(n)]
    names += [best_name(measure), origin_name(measure), held_out_name(measure)]
    names += [f"{RESULTS}/{measure}_details/{name}" for name in (*_DETAILS, f"{measure}_bootci")]
    return [name for name in names if os.path.isfile(f"{decode}/{name}")]
