"""What becomes of a directory's earlier results when it is scored again.

Kaldi's scripts leave them all, and `grep WER wer_*` may then pick a cell of an earlier decode.
We leave only those that still hold.
"""

from __future__ import annotations

import os

from kaldi_py.recipe.record import fingerprint
from kaldi_py.recipe.result_files import (
    MEASURES,
    cell_files,
    figure_files,
    held_out_name,
    origin_name,
    reference_name,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.recipe.publishing import Publication, StepFiles


def _same_basis(files: StepFiles) -> bool:
    """Whether the earlier run read the same inputs, and decoded them in the same way."""
    earlier, step = files.earlier, files.step
    return bool(
        earlier
        and earlier.finished
        and earlier.inputs == step.inputs
        and all(earlier.settings.get(n) == step.settings[n] for n in ("mbr_beam", "encoding"))
    )


def _rate_lines(path: str) -> list[bytes]:
    with open(path, "rb") as file:
        return [line for line in file if line.startswith(b"%WER")]


def _contradicts_others(publication: Publication, files: StepFiles) -> bool:
    """Whether the new files differ from those that another program left under the same names."""
    root = files.directory
    reference = reference_name()
    if fingerprint(f"{root}/{reference}") not in (None, files.step.files[reference]):
        return True
    cells = (name for measure in MEASURES for name in cell_files(root, measure).values())
    return any(
        _rate_lines(f"{root}/{name}") != _rate_lines(files.drafts[name])
        for name in cells
        if name in files.drafts and not publication.is_ours(name)
    )


def settle(publication: Publication, files: StepFiles, reported: list[str], stage: int) -> None:
    """Decide, once the new files are drafted, which earlier ones stay, go or are set aside."""
    root, earlier = files.directory, files.earlier
    held_out = bool(files.step.settings["frozen_cells"])
    for name in os.listdir(root):
        if name[:4] in ("wer_", "cer_") and len(name) in (5, 6) and name[4:].isdecimal():
            if not held_out:
                files.remove(name)  # As Kaldi's scripts do.
    if publication.has_new_lattices:
        return
    for measure in reported:
        if held_out:
            publication.set_aside(figure_files(root, measure))
        else:
            files.remove(origin_name(measure))
            files.remove(held_out_name(measure))
    if earlier and _same_basis(files):
        files.keep(earlier.files)
        files.step.outcome = earlier.outcome | files.step.outcome
    elif earlier and stage > 0:
        files.keep(name for name in earlier.files if "/penalty_" in name)
    others = [
        name
        for measure in MEASURES
        for name in figure_files(root, measure)
        if name not in files.step.files and not publication.is_ours(name)
    ]
    if others and _contradicts_others(publication, files):
        publication.set_aside(others)
