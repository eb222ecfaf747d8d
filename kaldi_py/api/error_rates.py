"""`kaldi_py.wer`: the error rate of strings, lists, mappings or files."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.metrics import held_texts
from kaldi_py.metrics.counts import ErrorCounts
from kaldi_py.metrics.error_rate import ErrorRate
from kaldi_py.metrics.inputs import read_inputs
from kaldi_py.metrics.sentences import as_lines, count_errors
from kaldi_py.native.parallel import ordered_map
from kaldi_py.text.settings import TextOptions, TextSettings
from kaldi_py.text.transcripts import Transcripts

if TYPE_CHECKING:
    from typing import Unpack

    from kaldi_py.metrics.inputs import Source

_BATCH = 4000
_PLAIN = TextSettings()
_NO_LIST = (Mapping, os.PathLike, Transcripts)


def wer(
    reference: Source, hypothesis: Source | None = None, **options: Unpack[TextOptions]
) -> ErrorRate:
    """The error rate of a hypothesis. The options are those of `kaldi-py wer`.

    Both sides are one string each, lists of utterances in the same order, mappings from keys to
    utterances, or `pathlib.Path`s. One path alone is a file that holds both sides.

    >>> wer("the cat sat down", "the hat sat down").percent
    25.0
    """
    settings = TextSettings.of(**options) if options else _PLAIN
    sources = [reference] if hypothesis is None else [reference, hypothesis]
    _refuse_file_names(sources)
    sources = [[source] if isinstance(source, str) else source for source in sources]
    if settings == _PLAIN and all(type(s) is list or not isinstance(s, _NO_LIST) for s in sources):
        lists = held_texts.as_lists(sources)
        result = _CountedErrorRate(*lists)
        if result.counts.words:
            return result
        sources = list(lists)
    return read_inputs(sources, settings).error_rate()


def _refuse_file_names(sources: list[Source]) -> None:
    """One word may well be a file's name by chance, as `yes` is, but hardly both sides."""
    names = [s for s in sources if isinstance(s, str) and _exists(s)]
    if names and (len(set(names)) == len(sources) or any(map(_looks_like_path, names))):
        name = printable(names[0])
        raise KaldiPyError(
            f"a string is scored as a sentence, but '{name}' is a file's name; pass "
            f"pathlib.Path('{name}') to read the file, or ['{name}'] to score the name"
        )


def _exists(name: str) -> bool:
    """This is `os.path.exists` without its exception, which costs as much as scoring a sentence."""
    return name.isprintable() and os.access(name, os.F_OK)


def _looks_like_path(name: str) -> bool:
    return any(mark in name.strip("./") for mark in "./")


class _CountedErrorRate(ErrorRate):
    """Only the totals are counted, on all cores. The alignment waits until it is asked for."""

    def __init__(self, references: list[str], hypotheses: list[str]) -> None:
        self.rules, self.mode, self._key_of = _PLAIN.rules, "all", int
        self._lists = references, hypotheses
        if len(references) <= _BATCH:
            self.counts = count_errors(as_lines(references), as_lines(hypotheses))
            return
        parts = (slice(start, start + _BATCH) for start in range(0, len(references), _BATCH))
        batches = ((as_lines(references[part]), as_lines(hypotheses[part])) for part in parts)
        self.counts = sum(ordered_map(lambda batch: count_errors(*batch), batches), ErrorCounts())

    @cached_property
    def _texts(self) -> tuple[Transcripts, Transcripts]:  # type: ignore[override]
        reference, hypothesis = held_texts.from_lists(self._lists)
        return reference, hypothesis
