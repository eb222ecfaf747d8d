"""`phones/align_lexicon.int`: lines of a word, the label it gets once aligned, and its phones."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.lexicon import Pronunciation
from cython.cimports.kaldi_py.native.numbers import is_space, parse_int
from cython.cimports.libc.string import memcmp
from cython.cimports.libcpp.algorithm import lower_bound, sort
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError
from kaldi_py.table.inputs import open_file, open_input
from kaldi_py.table.text import clean_spaces, read_text

TYPE_CHECKING = False


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _precedes(first: Pronunciation, second: Pronunciation) -> cython.bint:
    if first.word != second.word:
        return first.word < second.word
    if first.num_phones != second.num_phones:
        return first.num_phones < second.num_phones
    return first.num_phones > 0 and memcmp(first.phones, second.phones, 4 * first.num_phones) < 0


@cython.final
@cython.cclass
class AlignLexicon:
    """`entries` are distinct, sorted by word and then by length, and ended by one for word -1."""

    if TYPE_CHECKING:
        name: str
        numbers: vector[int]
        entries: vector[Pronunciation]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, word: cython.int) -> cython.pointer[cython.const[Pronunciation]]:
        """Return the word's first entry, or another word's if it has none."""
        first = self.entries.data()
        shortest = Pronunciation(word, 0, 0, cython.NULL)
        return lower_bound(first, first + self.entries.size() - 1, shortest, _precedes)


@cython.cfunc
def _parse(text: bytes, lexicon: AlignLexicon) -> None:
    # Room for the most numbers that the text can hold, so that pointers to them stay valid.
    lexicon.numbers.reserve(len(text) // 2)
    cursor: cython.p_const_char = text
    number: cython.int = 0
    for line in range(1, text.count(b"\n") + 1):
        row = lexicon.numbers.data() + lexicon.numbers.size()
        count: cython.int = 0
        while cursor[0] != ord("\n"):
            if is_space(cursor[0]):
                cursor += 1
                continue
            cursor = parse_int(cursor, cython.address(number))
            if not cursor or number < 0 or not is_space(cursor[0]):
                raise KaldiPyError(f"line {line}: expected only the numbers of words and phones")
            lexicon.numbers.push_back(number)
            count += 1
        cursor += 1
        if count == 1 or (count == 2 and row[0] == 0):
            raise KaldiPyError(f"line {line}: expected two words and then phones")
        if count:
            lexicon.entries.push_back(Pronunciation(row[0], row[1], count - 2, row + 2))


@cython.cfunc
def _index(lexicon: AlignLexicon) -> None:
    if lexicon.entries.empty():
        raise KaldiPyError("the file lists no words")
    sort(lexicon.entries.begin(), lexicon.entries.end(), _precedes)
    last: cython.Py_ssize_t = 0
    for entry in lexicon.entries:
        if _precedes(lexicon.entries[last], entry):
            last += 1
            lexicon.entries[last] = entry
        elif entry.new_word != lexicon.entries[last].new_word:
            raise KaldiPyError(f"word {entry.word} has two labels for one pronunciation")
    lexicon.entries.resize(last + 1)
    lexicon.entries.push_back(Pronunciation(-1, 0, 0, cython.NULL))


def read_align_lexicon(name: str, literal: bool = True) -> AlignLexicon:
    """Read `align_lexicon.int` from a path, or from an rxfilename."""
    source = open_file(name) if literal else open_input(name)
    text = clean_spaces(read_text(source))
    lexicon: AlignLexicon = AlignLexicon()
    lexicon.name = source.name
    try:
        _parse(text, lexicon)
        _index(lexicon)
    except KaldiPyError as error:
        raise error.within(source.name) from None
    return lexicon
