"""Says of each transcribed word whether the reference agrees with it."""

from __future__ import annotations

from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.alignment import Alignment
from kaldi_py.native.sink import Sink
from kaldi_py.recipe.filters import spaced_characters
from kaldi_py.text.formats.kaldi import parse_transcripts

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from kaldi_py.recipe.data_dir import DataDir
    from kaldi_py.recipe.filters import Filters
    from kaldi_py.text.transcripts import Transcripts
    from kaldi_py.transcription.utterance import TranscribedUtterance

RIGHT, WRONG, LEFT_OUT = b"CS-"
_ONE_FOR_ONE = bytes.maketrans(b"I", bytes([WRONG]))


def _as_scored(text: bytes, name: str, encoding: str | None) -> Transcripts:
    """Given an `encoding`, the words are split into characters."""
    words = parse_transcripts(text, name)
    if encoding is None:
        return words
    characters = words.respelled(lambda word: spaced_characters(word, encoding), {})
    return parse_transcripts(characters, name)


def _units_of(
    words: list[bytes], filters: Filters, encoding: str | None
) -> dict[bytes, list[bytes]]:
    """The recipe's filter sees each word alone, so that what it leaves can be traced back."""
    text = filters.hypotheses(b"".join(b"%d %s\n" % numbered for numbered in enumerate(words)))
    scored = _as_scored(text, "the hypothesis words", encoding)
    if len(scored) != len(words):
        raise KaldiPyError(f"{filters.hypothesis_program} does not write a line for each it reads")
    return {word: scored.tokens(index) for index, word in enumerate(words)}


def _by_word(unit_marks: bytes, sizes: Iterable[int]) -> bytes:
    """A word is right if all its units are. `sizes` has their number for each word."""
    spans = pairwise(accumulate(sizes, initial=0))
    marks = (unit_marks[first:end] for first, end in spans)
    return bytes(WRONG if WRONG in own else own[0] if own else LEFT_OUT for own in marks)


def _unit_marks(
    utterances: Sequence[TranscribedUtterance],
    reference: Transcripts,
    units: dict[bytes, list[bytes]],
) -> bytes:
    respelling = {word: b" ".join(parts) for word, parts in units.items()}
    sink = Sink()
    for utterance in utterances:
        utterance.write_text(sink, respelling)
    hypotheses = parse_transcripts(sink.take(), "the decode", reference)
    alignment = Alignment(reference, hypotheses, gaps_first=False)
    index_of_key = {key: index for index, key in enumerate(alignment.keys())}
    steps = [
        "-" * len(hypotheses.tokens(number)) if index is None else alignment.steps_of(index)
        for number, index in enumerate(index_of_key.get(each.key) for each in utterances)
    ]
    return "".join(steps).encode().translate(_ONE_FOR_ONE, b"D")


def mark_words(
    utterances: Sequence[TranscribedUtterance],
    data: DataDir,
    filters: Filters,
    unit: str = "word",
    encoding: str = "utf-8",
) -> bytes:
    """Return `RIGHT` or `WRONG` for each word in turn. By "char", all its characters must be right.

    A word with no reference, or one that the recipe's filter removes, is `LEFT_OUT`.
    """
    split_by = encoding if unit == "char" else None
    reference = _as_scored(data.filtered_text(filters), data.text_path, split_by)
    tables = {id(each.spellings): each.spellings for each in utterances}.values()
    units = _units_of(sorted(set(chain(*tables)) - {b""}), filters, split_by)
    marks = _unit_marks(utterances, reference, units)
    sizes = {word: len(parts) for word, parts in units.items()}
    if set(sizes.values()) <= {1}:
        return marks
    words = chain.from_iterable(utterance.tokens() for utterance in utterances)
    return _by_word(marks, map(sizes.__getitem__, words))
