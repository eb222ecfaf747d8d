"""Sentences as lines of text, and the error totals of such lines without an `Alignment`."""

from __future__ import annotations

import cython
from cython.cimports.cpython.unicode import PyUnicode_AsUTF8AndSize
from cython.cimports.kaldi_py.metrics.edit_distance import Aligner
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.text.transcripts import MAX_WORDS, add_words, end_of_word
from cython.cimports.kaldi_py.text.vocabulary import Vocabulary, fingerprint
from cython.cimports.libc.string import memchr, memcmp
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.counts import ErrorCounts
from kaldi_py.table.text import clean_spaces

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PART_BYTES = cython.declare(cython.int, 400_000)


def as_strings(sentences: Any) -> list[str]:
    """Each sentence is a string, or its words one by one."""
    return [sentence if type(sentence) is str else _joined(sentence) for sentence in sentences]


def _joined(sentence: Any) -> str:
    try:
        return str(sentence) if isinstance(sentence, str) else " ".join(sentence)
    except TypeError:
        raise TypeError(
            f"an utterance is a string or a list of words, not {sentence!r:.60}"
        ) from None


def as_lines(sentences: list[str]) -> bytes:
    """UTF-8, a line for each. A line break within a sentence is a space."""
    sink: Sink = Sink()
    size: cython.Py_ssize_t = 0
    for sentence in sentences:
        text = PyUnicode_AsUTF8AndSize(sentence, cython.address(size))
        if memchr(text, ord("\n"), size):
            sink.write_text(sentence.replace("\n", " ") + "\n")
        else:
            # The string's closing NUL makes room for the line end.
            sink.append(text, size + 1)
            sink.data[sink.size - 1] = ord("\n")
    return clean_spaces(sink.take().removeprefix(b"\xef\xbb\xbf"))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _shared_opening(
    first: cython.p_const_char, second: cython.p_const_char, size: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """Of two lines, the shorter of `size` bytes: a length that is alike and ends between words."""
    if first[size] == second[size] and memcmp(first, second, size) == 0:
        return size
    same: cython.Py_ssize_t = 0
    while same + 8 <= size and memcmp(first + same, second + same, 8) == 0:
        same += 8
    while same and first[same - 1] != ord(" "):
        same -= 1
    return same


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _count_words(text: cython.p_const_char, size: cython.Py_ssize_t) -> cython.int:
    count: cython.int = size > 0 and not _is_blank(text[0])
    for index in range(1, size):
        count += _is_blank(text[index - 1]) & ~_is_blank(text[index]) & 1
    return count


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_blank(byte: cython.uchar) -> cython.uchar:
    """Free of branches, so that the loop above is vectorised."""
    return (byte == 32) | (cython.cast(cython.uchar, byte - 9) <= 4)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _line_size(line: cython.p_const_char, limit: cython.p_const_char) -> cython.Py_ssize_t:
    return cython.cast(cython.p_char, memchr(line, ord("\n"), limit - line)) - line


def paired_parts(references: bytes, hypotheses: bytes) -> list[tuple[slice, slice]]:
    """Cut two clean Kaldi texts into parts that can be scored apart, and that fit the cache.

    There are none unless the texts have the same keys in the same order, each once.
    """
    said: cython.p_const_char = references
    heard: cython.p_const_char = hypotheses
    said_limit, heard_limit = said + len(references), heard + len(hypotheses)
    codes = vector[cython.ulonglong]()
    parts = []
    first: cython.Py_ssize_t = 0
    other_first: cython.Py_ssize_t = 0
    while said < said_limit and heard < heard_limit:
        said_size, heard_size = _line_size(said, said_limit), _line_size(heard, heard_limit)
        length: cython.Py_ssize_t = end_of_word(said, said_limit) - said
        if not 0 < length <= heard_size or memcmp(said, heard, length):
            return []
        if not _is_blank(heard[length]) or max(said_size, heard_size) > MAX_WORDS:
            return []
        codes.push_back(fingerprint(said, length, length) | 1)
        said += said_size + 1
        heard += heard_size + 1
        end: cython.Py_ssize_t = len(references) - (said_limit - said)
        if end - first > PART_BYTES or said == said_limit:
            other_end: cython.Py_ssize_t = len(hypotheses) - (heard_limit - heard)
            parts.append((slice(first, end), slice(other_first, other_end)))
            first, other_first = end, other_end
    is_whole = said == said_limit and heard == heard_limit
    return parts if is_whole and _are_distinct(cython.address(codes)) else []


@cython.cfunc
def _are_distinct(codes: cython.pointer[vector[cython.ulonglong]]) -> cython.bint:
    """None of the codes is 0."""
    size: cython.size_t = 2 * codes.size() + 1
    table = vector[cython.ulonglong]()
    table.resize(size)
    for code in codes[0]:
        place: cython.size_t = (code >> 32) * size >> 32
        while table[place]:
            if table[place] == code:
                return False
            place = place + 1 if place + 1 < size else 0
        table[place] = code
    return True


def count_errors(references: bytes, hypotheses: bytes, keys: cython.int = 0) -> ErrorCounts:
    """Count the errors in equally many lines, which start with so many equal `keys`.

    Words that open both lines are only counted, since no tie involves them.
    """
    vocabulary: Vocabulary = Vocabulary()
    aligner: Aligner = Aligner(0, True)
    said: cython.p_const_char = references
    heard: cython.p_const_char = hypotheses
    said_limit, heard_limit = said + len(references), heard + len(hypotheses)
    words = vector[cython.int]()
    spoken: cython.longlong = 0
    substituted: cython.longlong = 0
    deleted: cython.longlong = 0
    inserted: cython.longlong = 0
    sentences: cython.longlong = 0
    wrong: cython.longlong = 0
    with cython.nogil:
        while said < said_limit and heard < heard_limit:
            said_size, heard_size = _line_size(said, said_limit), _line_size(heard, heard_limit)
            shared = _shared_opening(said, heard, min(said_size, heard_size))
            words.clear()
            rows = add_words(said + shared, said_limit, vocabulary, cython.address(words))
            columns = add_words(heard + shared, heard_limit, vocabulary, cython.address(words))
            if max(rows, columns) > MAX_WORDS:
                with cython.gil:
                    raise KaldiPyError(f"an utterance is over the limit of {MAX_WORDS} words")
            aligner.slot_of_word.resize(vocabulary.size)
            errors = aligner.align(words.data(), rows, words.data() + rows, columns)
            deletions, insertions = aligner.steps.size() - columns, aligner.steps.size() - rows
            spoken += _count_words(said, shared) + rows - keys
            substituted += errors - deletions - insertions
            deleted += deletions
            inserted += insertions
            sentences += 1
            wrong += errors > 0
            said += said_size + 1
            heard += heard_size + 1
    return ErrorCounts(spoken, substituted, deleted, inserted, sentences, wrong)
