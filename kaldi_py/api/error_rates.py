"""`kaldi_py.wer`: the error rate of strings, lists, mappings or files."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.alignment import check_mode
from kaldi_py.metrics.counts import ErrorCounts
from kaldi_py.metrics.error_rate import ErrorRate
from kaldi_py.metrics.sentences import as_lines, as_strings, count_errors
from kaldi_py.native.parallel import ordered_map
from kaldi_py.text.rules import TextRules
from kaldi_py.text.transcripts import Transcripts

# An utterance is a string, or its words one by one.
Sentence = str | Iterable[str]
Texts = str | Iterable[Sentence] | Mapping[Any, Sentence] | os.PathLike[str]
_BATCH = 4000
_BOM = "\ufeff"


def wer(
    reference: Texts,
    hypothesis: Texts,
    *,
    unit: str = "word",
    nfkc: bool = False,
    ignore_case: bool | None = None,
    ignore: str | Iterable[str] = (),
    replace: Mapping[str, str] | None = None,
    numbers: str | None = None,
    ignore_punctuation: bool = False,
    sclite: bool = False,
    mode: str = "all",
) -> ErrorRate:
    """The error rate of a hypothesis. The options are those of `kaldi-py wer`.

    Both sides are one string each, lists of utterances in the same order, mappings from keys to
    utterances, or `pathlib.Path`s of text files.

    >>> wer("the cat sat down", "the hat sat down").percent
    25.0
    """
    rules = TextRules(
        unit=unit,
        nfkc=nfkc,
        ignore_case=sclite if ignore_case is None else ignore_case,
        ignore=tuple(ignore.split() if isinstance(ignore, str) else ignore),
        replace=tuple((replace or {}).items()),
        numbers=numbers,
        ignore_punctuation=ignore_punctuation,
        sclite=sclite,
    )
    if isinstance(reference, os.PathLike) and isinstance(hypothesis, os.PathLike):
        from kaldi_py.text.formats.reading import read_texts

        (said, heard), _ = read_texts([os.fspath(reference), os.fspath(hypothesis)])
        return ErrorRate(said, heard, rules, mode)
    if isinstance(reference, Mapping) and isinstance(hypothesis, Mapping):
        return _of_mappings(reference, hypothesis, rules, mode)
    return _of_lists(_as_list(reference), _as_list(hypothesis), rules, mode)


def _as_list(texts: Texts) -> list[str]:
    if isinstance(texts, Mapping | os.PathLike | set | frozenset | bytes):
        raise TypeError(
            "give two strings, two lists, two mappings or two paths; "
            f"a {type(texts).__name__} cannot be paired with the other side"
        )
    return [texts] if isinstance(texts, str) else as_strings(texts)


def _of_lists(
    references: list[str], hypotheses: list[str], rules: TextRules, mode: str
) -> ErrorRate:
    if len(references) != len(hypotheses) or not references:
        raise KaldiPyError(
            f"references and hypotheses must pair up, but there are {len(references)} and "
            f"{len(hypotheses)}"
        )
    if len(references) > _BATCH and rules == TextRules():
        result = _BatchedErrorRate(references, hypotheses, mode)
        if result.counts.words:
            return result
    return ErrorRate(*_numbered(references, hypotheses), rules, mode, int)


class _BatchedErrorRate(ErrorRate):
    """Totals of a long list come from all cores. The alignment waits until it is asked for."""

    def __init__(self, references: list[str], hypotheses: list[str], mode: str) -> None:
        check_mode(mode)
        self.rules, self.mode, self._key_of = TextRules(), mode, int
        self._lists = references, hypotheses
        parts = (slice(start, start + _BATCH) for start in range(0, len(references), _BATCH))
        batches = ((as_lines(references[part]), as_lines(hypotheses[part])) for part in parts)
        self.counts = sum(ordered_map(lambda batch: count_errors(*batch), batches), ErrorCounts())

    @cached_property
    def _texts(self) -> tuple[Transcripts, Transcripts]:  # type: ignore[override]
        return _numbered(*self._lists)


def _numbered(references: list[str], hypotheses: list[str]) -> tuple[Transcripts, Transcripts]:
    return _keyed(enumerate(references), enumerate(hypotheses))


def _keyed(*sides: Iterable[tuple[object, str]]) -> tuple[Transcripts, Transcripts]:
    # A string read from a file may still start with the file's BOM.
    reference, hypothesis = (
        as_lines([f"{key} {text.removeprefix(_BOM)}" for key, text in side]) for side in sides
    )
    said = Transcripts(reference, "the reference")
    return said, Transcripts(hypothesis, "the hypothesis", said)


def _of_mappings(
    reference: Mapping[Any, Sentence],
    hypothesis: Mapping[Any, Sentence],
    rules: TextRules,
    mode: str,
) -> ErrorRate:
    labels = {key: _label(key, n) for n, key in enumerate({**reference, **hypothesis})}

    def labelled(side: Mapping[Any, Sentence]) -> Iterable[tuple[object, str]]:
        return zip(map(labels.get, side), as_strings(side.values()), strict=True)

    keys = {label: key for key, label in labels.items()}
    texts = _keyed(labelled(reference), labelled(hypothesis))
    return ErrorRate(*texts, rules, mode, keys.__getitem__)


def _label(key: Hashable, number: int) -> str:
    """Any key will do, but one that is not a plain word needs a unique stand-in."""
    if isinstance(key, str) and key.isprintable() and " " not in key and key[:1] not in ("", "#"):
        return key
    return f"#{number}={'_'.join(ascii(key).split())}"
