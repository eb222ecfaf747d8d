"""What a decode's record says of its scoring, and whether that still holds."""

from __future__ import annotations

from kaldi_py.metrics.counts import ErrorCounts
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.record import fingerprint, fingerprints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from kaldi_py.recipe.decode_dir import DecodeDir
    from kaldi_py.recipe.record import Step

SCORE, NIST_SCORE = "score", "nist"


def note_inputs(step: Step, decode: DecodeDir, lattices: list[str]) -> None:
    """Call this before reading them, so that a change in between counts as one."""
    text, filters = decode.data().text_path, decode.filters()
    step.inputs = {
        "lattices": fingerprints(lattices),
        "text": fingerprint(text),
        "filters": filters.fingerprints(),
    }
    step.note_place("text", text)
    step.note_place("local", f"{filters.root}/local")
    if lang := decode.find_lang():
        step.inputs["words"] = fingerprint(lang.words_path)
        step.note_place("words", lang.words_path)


def changed_inputs(step: Step, decode: DecodeDir) -> list[str]:
    """Those of a step's inputs that are now different. One that is gone contradicts nothing."""
    found: dict[str, Any] = {}
    if decode.has_lattices:
        found["lattices"] = fingerprints(decode.lattice_files())
    if data := decode.find_data():
        found["text"] = fingerprint(data.text_path)
    if lang := decode.find_lang():
        found["words"] = fingerprint(lang.words_path)
    if (filters := decode.filters().fingerprints()) or step.place("local"):
        found["filters"] = filters
    return [role for role, mark in found.items() if mark not in (None, step.inputs.get(role, mark))]


def grid_as_record(grid: Mapping[Cell, ErrorCounts]) -> list[list[Any]]:
    """A row for each cell: its weight, its penalty, and the fields of `ErrorCounts` in order."""
    fields = ErrorCounts.__slots__
    return [[*cell, *(getattr(counts, name) for name in fields)] for cell, counts in grid.items()]


def grid_from_record(rows: list[list[Any]]) -> dict[Cell, ErrorCounts]:
    return {Cell(*row[:2]): ErrorCounts(*row[2:]) for row in rows}
