"""Says of each transcribed word whether the reference agrees with it."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.alignment import Alignment
from kaldi_py.recipe.filters import (
    HYPOTHESIS_FILTERS,
    REFERENCE_FILTERS,
    find_filter,
    run_filter,
    spaced_characters,
)
from kaldi_py.table.inputs import open_file
from kaldi_py.table.reader import key_bytes
from kaldi_py.table.text import clean_spaces, read_text
from kaldi_py.text.formats.kaldi import parse_transcripts

if TYPE_CHECKING:
    from collections.abc import Sequence

    from kaldi_py.text.transcripts import Transcripts
    from kaldi_py.transcription.words import Utterance


def _scored(text: bytes, name: str, program: str | None, encoding: str | None) -> Transcripts:
    """Text as scoring sees it: filtered, and given an `encoding`, split into characters."""
    words = parse_transcripts(run_filter(program, text), name)
    if encoding is None:
        return words
    characters = words.respelled(lambda word: spaced_characters(word, encoding), {})
    return parse_transcripts(characters, name)


def _units_of(vocabulary: list[str], encoding: str | None) -> dict[str, list[bytes]]:
    """The recipe's filter sees each word alone, so that what it leaves can be traced back."""
    program = find_filter(*HYPOTHESIS_FILTERS)
    text = b"".join(b"%d %s\n" % (n, key_bytes(word)) for n, word in enumerate(vocabulary))
    scored = _scored(text, "the hypothesis words", program, encoding)
    if len(scored) != len(vocabulary):
        raise KaldiPyError(f"{program} does not write one line for each that it reads")
    return {word: scored.tokens(index) for index, word in enumerate(vocabulary)}


def judge(
    utterances: Sequence[Utterance], text_path: str, unit: str = "word", encoding: str = "utf-8"
) -> list[bool | None]:
    """A verdict for each word in turn. With `unit` "char", all its characters must be right.

    It is None for a word with no reference, or one that the recipe's filter removes.
    """
    split_by = encoding if unit == "char" else None
    text = clean_spaces(read_text(open_file(text_path)))
    program = find_filter(*REFERENCE_FILTERS)
    reference = _scored(text, text_path, program, split_by)
    units = _units_of(sorted({word.text for each in utterances for word in each.words}), split_by)
    lines = (
        b" ".join(
            [key_bytes(each.key), *(part for word in each.words for part in units[word.text])]
        )
        for each in utterances
    )
    hypotheses = parse_transcripts(b"\n".join(lines), "the decode", reference)
    alignment = Alignment(reference, hypotheses, gaps_first=False)
    steps = {key: alignment.steps_of(index) for index, key in enumerate(alignment.keys())}
    verdicts: list[bool | None] = []
    for utterance in utterances:
        letters = iter(steps.get(utterance.key, "").replace("D", ""))
        for word in utterance.words:
            own = set(islice(letters, len(units[word.text])))
            verdicts.append(own == {"C"} if own else None)
    return verdicts
