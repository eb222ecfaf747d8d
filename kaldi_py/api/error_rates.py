"""`kaldi_py.wer`: the error rate of strings, lists, mappings or files."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from kaldi_py.errors import KaldiPyError
from kaldi_py.scoring.error_rate import ErrorRate
from kaldi_py.scoring.text_rules import TextRules
from kaldi_py.scoring.transcripts import Transcripts
from kaldi_py.table.text import clean_spaces

# An utterance is a string, or its words one by one.
Sentence = str | Iterable[str]
Texts = str | Iterable[Sentence] | Mapping[Any, Sentence] | os.PathLike[str]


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
        from kaldi_py.scoring.text_formats import read_texts

        (said, heard), _ = read_texts([os.fspath(reference), os.fspath(hypothesis)])
        return ErrorRate(said, heard, rules, mode)
    if isinstance(reference, Mapping) and isinstance(hypothesis, Mapping):
        return _of_mappings(reference, hypothesis, rules, mode)
    references, hypotheses = _as_list(reference), _as_list(hypothesis)
    if len(references) != len(hypotheses) or not references:
        raise KaldiPyError(
            f"references and hypotheses must pair up, but there are {len(references)} and "
            f"{len(hypotheses)}"
        )
    said = Transcripts(_lines(references), "the reference", numbered=True)
    heard = Transcripts(_lines(hypotheses), "the hypothesis", said, numbered=True)
    return ErrorRate(said, heard, rules, mode, int)


def _as_list(texts: Texts) -> list[Sentence]:
    if isinstance(texts, Mapping | os.PathLike | set | frozenset | bytes):
        raise TypeError(
            "give two strings, two lists, two mappings or two paths; "
            f"a {type(texts).__name__} cannot be paired with the other side"
        )
    return [texts] if isinstance(texts, str) else list(texts)


def _as_string(sentence: Sentence) -> str:
    try:
        return (sentence if isinstance(sentence, str) else " ".join(sentence)).replace("\n", " ")
    except TypeError:
        raise TypeError(
            f"an utterance is a string or a list of them, not {sentence!r:.60}"
        ) from None


def _lines(sentences: list[Any]) -> bytes:
    """One line each. The usual case, plain strings with no line breaks, needs no loop."""
    try:
        text = "\n".join([*sentences, ""])
    except TypeError:
        text = ""
    if text.count("\n") != len(sentences):
        text = "".join([_as_string(sentence) + "\n" for sentence in sentences])
    return clean_spaces(text.removeprefix("\ufeff").encode(errors="surrogateescape"))


def _of_mappings(
    reference: Mapping[Any, Sentence],
    hypothesis: Mapping[Any, Sentence],
    rules: TextRules,
    mode: str,
) -> ErrorRate:
    # Any key will do, but one that is not a plain word needs a stand-in.
    labels: dict[Hashable, str] = {
        key: key if isinstance(key, str) and _is_plain(key) else f"#{number}"
        for number, key in enumerate({**reference, **hypothesis})
    }

    def keyed(side: Mapping[Any, Sentence]) -> bytes:
        return _lines([f"{labels[key]} {_as_string(text)}" for key, text in side.items()])

    said = Transcripts(keyed(reference), "the reference")
    heard = Transcripts(keyed(hypothesis), "the hypothesis", said)
    keys = {label: key for key, label in labels.items()}
    return ErrorRate(said, heard, rules, mode, keys.__getitem__)


def _is_plain(key: str) -> bool:
    return key.isprintable() and " " not in key and key[:1] not in "#"
