"""Kaldi's `text` format: a key and its words on each line. Words are compared as bytes."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.text.transcripts import Utterance
from cython.cimports.kaldi_py.text.vocabulary import Vocabulary
from cython.cimports.libc.string import memchr, memcmp, memcpy
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MAX_WORDS = 500_000
RESERVED_BYTES = cython.declare(cython.int, 20_000_000)
EACH_BYTE = cython.declare(cython.ulonglong, 0x0101010101010101)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_blank(byte: cython.char) -> cython.bint:
    return byte in b" \t\r\v\f"


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def end_of_word(cursor: cython.p_const_char, limit: cython.p_const_char) -> cython.p_const_char:
    """Leaps to the first byte below 33, eight at a time, since word lengths defeat prediction."""
    piece: cython.ulonglong = 0
    while limit - cursor >= 8:
        memcpy(cython.address(piece), cursor, 8)
        low = (piece - 33 * EACH_BYTE) & ~piece & 128 * EACH_BYTE
        if low:
            bytes_before = (low ^ (low - 1)) >> 8 & EACH_BYTE
            cursor += bytes_before * EACH_BYTE >> 56
            break
        cursor += 8
    while cursor[0] != ord("\n") and not _is_blank(cursor[0]):
        cursor += 1
    return cursor


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def add_words(
    cursor: cython.p_const_char,
    limit: cython.p_const_char,
    vocabulary: Vocabulary,
    words: cython.pointer[vector[cython.int]],
) -> cython.int:
    """Append the words up to the next newline, which lies before `limit`. Returns how many."""
    count: cython.int = 0
    while True:
        while _is_blank(cursor[0]):
            cursor += 1
        if cursor[0] == ord("\n"):
            return count
        first = cursor
        cursor = end_of_word(first, limit)
        words.push_back(vocabulary.intern_within(first, cursor - first, limit - first))
        count += 1


@cython.final
@cython.cclass
class Transcripts:
    """Utterances in file order. Two sets can be compared if one was made `like` the other."""

    if TYPE_CHECKING:
        utterances: Any
        words: Any
        index_of_key: Any
        vocabulary: Vocabulary
        key_vocabulary: Vocabulary

    def __init__(self, text: bytes, name: str, like: Transcripts | None = None) -> None:
        """`like` lends its vocabularies, and the words of each line that is the same in both."""
        self.name = name
        self.text = text if text.endswith(b"\n") else text + b"\n"
        if len(text) > 2_000_000_000:
            raise KaldiPyError(f"{name}: the text is over the limit of 2 GB")
        self.vocabulary = Vocabulary() if like is None else like.vocabulary
        self.key_vocabulary = Vocabulary() if like is None else like.key_vocabulary
        characters: cython.p_const_char = self.text
        like_characters: cython.p_const_char = characters
        if like is not None:
            like_characters = like.text
            self.utterances.reserve(like.utterances.size())
            self.words.reserve(like.words.size() + like.words.size() // 8)
        size: cython.int = len(self.text)
        with cython.nogil:
            if like is None:
                self.reserve(characters, size)
            self.parse(characters, size, like, like_characters)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def reserve(self, text: cython.p_const_char, size: cython.int) -> cython.int:
        """Growing would touch twice the memory, and that is much of the time on a usual file."""
        size = min(size, RESERVED_BYTES)
        lines: cython.int = 0
        start: cython.int = 0
        while start < size:
            end = cython.cast(cython.p_char, memchr(text + start, ord("\n"), size - start))
            if not end:
                break
            lines += end > text + start
            start = end - text + 1
        self.utterances.reserve(lines)
        self.words.reserve(size // 4)
        return self.key_vocabulary.reserve(lines)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def parse(
        self,
        text: cython.p_const_char,
        size: cython.int,
        like: Transcripts | None,
        like_text: cython.p_const_char,
    ) -> cython.int:
        start: cython.int = 0
        line_number: cython.int = 0
        while start < size:
            end = cython.cast(cython.p_char, memchr(text + start, ord("\n"), size - start))
            line_number += 1
            utterance: Utterance = Utterance(-1, 0, 0, line_number, start, end - text - start)
            utterance.first_word = self.words.size()
            index = self.utterances.size()
            likely_key: cython.int = -1
            if like is not None and index < like.utterances.size():
                likely_key = like.utterances[index].key
            if (
                like is not None
                and likely_key >= 0
                and like.utterances[index].text_length == utterance.text_length
                and not memcmp(
                    like_text + like.utterances[index].text_start,
                    text + start,
                    utterance.text_length,
                )
            ):
                utterance.key = likely_key
                utterance.num_words = like.utterances[index].num_words
                known = like.words_of(index)
                self.words.insert(self.words.end(), known, known + utterance.num_words)
            else:
                self.split(text + start, text + size, likely_key, cython.address(utterance))
            if utterance.key >= 0:
                self.add(utterance)
            start += utterance.text_length + 1
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def split(
        self,
        cursor: cython.p_const_char,
        limit: cython.p_const_char,
        likely_key: cython.int,
        utterance: cython.pointer[Utterance],
    ) -> cython.int:
        while _is_blank(cursor[0]):
            cursor += 1
        if cursor[0] != ord("\n"):
            end = end_of_word(cursor, limit)
            if likely_key >= 0 and self.key_vocabulary.is_spelled(likely_key, cursor, end - cursor):
                utterance.key = likely_key
            else:
                utterance.key = self.key_vocabulary.intern(cursor, end - cursor)
            utterance.num_words = add_words(end, limit, self.vocabulary, cython.address(self.words))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def add(self, utterance: Utterance) -> cython.int:
        earlier = self.find(utterance.key)
        if earlier >= 0 or utterance.num_words > MAX_WORDS:
            with cython.gil:
                raise _refusal(self, utterance, earlier)
        if utterance.key >= cython.cast(cython.int, self.index_of_key.size()):
            self.index_of_key.resize(2 * self.key_vocabulary.size, -1)
        self.index_of_key[utterance.key] = self.utterances.size()
        self.utterances.push_back(utterance)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, key: cython.int) -> cython.int:
        """The index of the utterance with this key number, or -1."""
        known: cython.bint = key < cython.cast(cython.int, self.index_of_key.size())
        return self.index_of_key[key] if known else -1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def words_of(self, index: cython.int) -> cython.p_const_int:
        return self.words.data() + self.utterances[index].first_word

    def __len__(self) -> cython.Py_ssize_t:
        return self.utterances.size()

    def key(self, index: cython.int) -> str:
        return _shown(self.key_vocabulary.spelling(self.utterances.at(index).key))

    def keys(self) -> list[str]:
        return [self.key(index) for index in range(len(self))]

    def tokens(self, index: cython.int) -> list[bytes]:
        count = self.utterances.at(index).num_words
        return [self.vocabulary.spelling(self.words_of(index)[n]) for n in range(count)]

    def line(self, index: cython.int) -> bytes:
        key = self.key_vocabulary.spelling(self.utterances.at(index).key)
        return b" ".join([key, *self.tokens(index)])

    def absent_from(self, other: Transcripts) -> list[int]:
        """The indexes of the utterances that the other set lacks."""
        return [
            index
            for index in range(self.utterances.size())
            if other.find(self.utterances[index].key) < 0
        ]

    def at(self, indexes: list[int]) -> Transcripts:
        """Only these utterances, as a set that is `like` this one."""
        lines = []
        for index in indexes:
            utterance: Utterance = self.utterances.at(index)
            start = utterance.text_start
            lines.append(self.text[start : start + utterance.text_length])
        return Transcripts(b"\n".join(lines), self.name, self)

    def shared_with(self, other: Transcripts) -> Transcripts:
        """Only the utterances that the other set has too, in its order."""
        indexes = [self.find(utterance.key) for utterance in other.utterances]
        return self.at([index for index in indexes if index >= 0])

    def first_using(self, is_wanted: Callable[[bytes], bool]) -> int | None:
        """The index of the first utterance with such a word."""
        words = range(self.vocabulary.size)
        wanted = {word for word in words if is_wanted(self.vocabulary.spelling(word))}
        for index in range(len(self) if wanted else 0):
            for place in range(self.utterances[index].num_words):
                if self.words_of(index)[place] in wanted:
                    return index
        return None

    def respelled(self, spell: Callable[[bytes], bytes], cache: dict[int, bytes]) -> bytes:
        """The text with each word replaced, or dropped where `spell` gives nothing.

        `cache` keeps the replacements, for all sets that share this vocabulary.
        """
        sink: Sink = Sink()
        # The dictionary is asked once for each word. Its strings then stay where they are.
        spellings = cython.declare(vector[cython.p_const_char])  # As a call, this hangs Cython.
        spellings.resize(self.vocabulary.size)
        lengths = vector[cython.Py_ssize_t]()
        lengths.assign(self.vocabulary.size, -1)
        for utterance in self.utterances:
            key = utterance.key
            sink.append(self.key_vocabulary.text(key), self.key_vocabulary.length(key))
            for place in range(utterance.first_word, utterance.first_word + utterance.num_words):
                word = self.words[place]
                if lengths[word] < 0:
                    try:
                        if word not in cache:
                            cache[word] = spell(self.vocabulary.spelling(word))
                    except KaldiPyError as error:
                        where = _shown(self.key_vocabulary.spelling(key))
                        raise error.within(self.name, where) from None
                    spelling: bytes = cache[word]
                    spellings[word], lengths[word] = spelling, len(spelling)
                if lengths[word]:
                    sink.append(b" ", 1)
                    sink.append(spellings[word], lengths[word])
            sink.append(b"\n", 1)
        return sink.take()


@cython.cfunc
def _refusal(texts: Transcripts, utterance: Utterance, earlier: cython.int) -> object:
    """Apart from `add`, which would take the GIL on every call if it had Python variables."""
    cause = f"it has {utterance.num_words} words, over the limit of {MAX_WORDS}"
    if earlier >= 0:
        cause = f"it occurs twice, also on line {texts.utterances[earlier].line_number}"
    key = _shown(texts.key_vocabulary.spelling(utterance.key))
    return KaldiPyError(cause).within(f"{texts.name}: line {utterance.line_number}", key)


def _shown(key: bytes) -> str:
    return key.decode("utf-8", "surrogateescape")
