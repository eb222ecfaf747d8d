"""A folder with one file for each recording, whose name is the recording's id."""

from __future__ import annotations

import os

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.text.inputs.detection import SUFFIXES, suffix_of

# Others, such as the audio, are passed over.
_SUFFIXES = SUFFIXES | dict.fromkeys((".txt", ".lab"), "whole") | {".trn": "trn"}


def files_of(folder: str, format: str) -> list[tuple[str, str]]:
    """The path and format of each transcript, in subfolders too.

    Whisper writes each recording in five formats, so a `format` also chooses among the files.
    """
    found = []
    for parent, folders, names in os.walk(folder, onerror=_fail):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if not name.startswith(".") and (kind := _SUFFIXES.get(suffix_of(name))):
                found.append((os.path.join(parent, name), kind))
    if format != "auto":
        fitting = format if format in _SUFFIXES.values() else "whole"
        found = [(path, format) for path, kind in found if kind == fitting]
    if not found:
        which = ", ".join(_SUFFIXES) if format == "auto" else f"in the format {format}"
        raise KaldiPyError(f"{folder}: the folder has no transcripts ({which})")
    if len(kinds := sorted({kind for _, kind in found})) > 1:
        raise KaldiPyError(
            f"{folder}: the folder has files in the formats {', '.join(kinds)}; "
            f"choose one with {option('format')}, or one for each side, as in auto,{kinds[-1]}"
        )
    return found


def _fail(error: OSError) -> None:
    raise error
