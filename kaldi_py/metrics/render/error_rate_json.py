"""An error rate as JSON, written piece by piece, since a large set's alignments run to 50 MB."""

from __future__ import annotations

import json
from collections.abc import Callable

from kaldi_py.metrics.alignment_text import QuotedSteps
from kaldi_py.metrics.error_rate import ErrorRate

_UTTERANCE = (
    b'{"key": %b, "percent": %b, "errors": %d, "words": %d, "substitutions": %d, '
    b'"deletions": %d, "insertions": %d, "steps": [%b]}'
)
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def as_json(data: object) -> bytes:
    return _encode(data).encode(errors="backslashreplace")


def write_json(result: ErrorRate, write: Callable[[bytes], object]) -> None:
    """Writes `result.as_dict()` without making an object of each step."""
    write(as_json(result.as_dict(utterances=False))[:-1] + b', "utterances": [')
    steps = QuotedSteps(
        result.alignment, lambda word: as_json(word.decode(errors="backslashreplace"))
    )
    rows = zip(result.keys(), result.alignment.utterance_counts(), strict=True)
    for index, (key, (words, *kinds)) in enumerate(rows):
        errors = sum(kinds)
        rate = b"%a" % (100 * errors / words) if words else b"null"
        utterance = _UTTERANCE % (as_json(key), rate, errors, words, *kinds, steps.of(index))
        write(b", " + utterance if index else utterance)
    write(b"]}\n")
