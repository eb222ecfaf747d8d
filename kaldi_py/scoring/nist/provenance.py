"""What a decode's record says of its NIST scoring, and whether that still holds."""

from __future__ import annotations

from kaldi_py.recipe.record import fingerprint, fingerprints
from kaldi_py.recipe.timing import UnknownTimes, find_frame_shift
from kaldi_py.scoring.nist.ctms import ctm_filter
from kaldi_py.scoring.nist.data import stm_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kaldi_py.recipe.decode_dir import DecodeDir
    from kaldi_py.recipe.record import Step

_DATA_FILES = ("stm", "glm", "segments", "reco2file_and_channel")


def _found_inputs(step: Step, decode: DecodeDir) -> dict[str, Any]:
    """Fingerprint the inputs that are at hand. Within a data directory, absence counts too."""
    found: dict[str, Any] = {}
    if decode.has_lattices:
        found["lattices"] = fingerprints(decode.lattice_files())
    if data := decode.find_data():
        found |= {name: fingerprint(f"{data.path}/{name}") for name in _DATA_FILES}
    if lang := decode.find_lang():
        found["words"] = fingerprint(lang.words_path)
    if (program := ctm_filter(decode)) or step.place("local"):
        found["filters"] = program and fingerprint(program)
    try:
        found["frame shift"] = find_frame_shift(decode, step.settings["nist"]["frame_shift"])
    except UnknownTimes:
        pass
    return found


def note_inputs(step: Step, decode: DecodeDir) -> None:
    """Call this before reading them, so that a change in between counts as one."""
    step.note_place("text", stm_path(decode.data()))
    step.note_place("local", f"{decode.filters().root}/local")
    decode.note_places(step)
    step.inputs = {"filters": None} | _found_inputs(step, decode)


def changed_inputs(step: Step, decode: DecodeDir) -> list[str]:
    found = _found_inputs(step, decode)
    return [role for role, mark in found.items() if mark != step.inputs.get(role, mark)]
