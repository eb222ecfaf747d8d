"""The texts that scoring left in decode directories, read back to compare them."""

from __future__ import annotations

import os
from collections import Counter

from kaldi_py.errors import KaldiPyError
from kaldi_py.recipe.result_files import RESULTS, hypothesis_name, reference_name
from kaldi_py.recipe.transitional import chosen_cell
from kaldi_py.table.text import read_rows
from kaldi_py.text.formats.reading import read_utf8
from kaldi_py.text.transcripts import Transcripts


def best_hypotheses(decode: str, unit: str) -> str:
    """The path of the words at the cell that scoring chose."""
    cell = chosen_cell(decode, prefer="wer" if unit == "word" else "cer")
    path = cell and f"{decode}/{hypothesis_name(cell)}"
    if not path or not os.path.exists(path):
        raise KaldiPyError(
            f"{decode} has no hypotheses under {RESULTS}; "
            f"first run kaldi-py score DATA GRAPH {decode}"
        )
    return path


def common_reference(decodes: list[str], encoding: str | None) -> Transcripts:
    """Every utterance that any of the decodes was scored on. They must agree on its words."""
    paths = [f"{decode}/{reference_name('wer')}" for decode in decodes]
    lines: dict[str, bytes] = {}
    for path in paths:
        reference = Transcripts(read_utf8(path, encoding), path)
        for index, key in enumerate(reference.keys()):
            line = reference.line(index)
            if lines.setdefault(key, line) != line:
                cause = f"its words differ from those in {paths[0]}; name one reference with --ref"
                raise KaldiPyError(cause).within(path, key)
    return Transcripts(b"\n".join(lines.values()), paths[0])


def recorded_speakers(decode: str, keys: list[str]) -> dict[str, str]:
    """Kaldi's utterance ids start with the speaker's, and `per_spk` lists the speakers.

    Empty unless that gives each speaker as many utterances as `per_spk` does.
    """
    path = f"{decode}/{RESULTS}/wer_details/per_spk"
    rows = [row for _, row in read_rows(path)] if os.path.exists(path) else []
    sizes = {row[0]: row[2] for row in rows if row[1:2] == ["raw"] and row[2:] and row[0] != "SUM"}
    speaker_of = {
        key: key[:end] for key in keys for end in range(1, len(key) + 1) if key[:end] in sizes
    }
    found = {speaker: str(size) for speaker, size in Counter(speaker_of.values()).items()}
    return speaker_of if found == sizes else {}
