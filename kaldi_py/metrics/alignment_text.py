"""An alignment written out word by word: align-text's lines, `per_utt`, `ops` and pair counts."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.metrics.alignment import Alignment, Pairing, WordPair
from cython.cimports.kaldi_py.native.hash_tables import IntMap
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.text.vocabulary import Vocabulary
from cython.cimports.libc.string import memcpy, memset, strlen
from cython.cimports.libcpp.algorithm import sort
from cython.cimports.libcpp.string import string
from cython.cimports.libcpp.vector import vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

OPERATIONS = [name.ljust(14) for name in (b"correct", b"deletion", b"insertion", b"substitution")]
WIDEST_WORD = cython.declare(cython.int, 16)


@cython.cfunc
def _write_key(sink: Sink, alignment: Alignment, index: cython.int, suffix: bytes) -> cython.int:
    key = alignment.reference.utterances[alignment.pairings[index].reference].key
    keys: Vocabulary = alignment.reference.key_vocabulary
    sink.append(keys.text(key), keys.length(key))
    return sink.append(suffix, len(suffix))


@cython.cfunc
@cython.inline
def _write_word(sink: Sink, words: Vocabulary, word: cython.int) -> cython.int:
    """Copy a word and a space. Calls into other modules would take most of the time."""
    start = words.starts[word]
    length = words.starts[word + 1] - start
    if sink.capacity - sink.size <= max(length, 16):
        sink.reserve(max(length, 16) + 1)
    # A copy of a fixed size is one instruction.
    if length <= 16 and start + 16 <= words.starts.back():
        memcpy(sink.data + sink.size, words.characters.data() + start, 16)
    else:
        memcpy(sink.data + sink.size, words.characters.data() + start, length)
    sink.data[sink.size + length] = ord(" ")
    sink.size += length + 1
    return 0


def write_paired_lines(
    alignment: Alignment, gap: bytes, separator: bytes, write: Callable[[bytes], object]
) -> None:
    """`key a a ; b <eps> ; c c` for each utterance, some whole lines at a time."""
    words: Vocabulary = alignment.reference.vocabulary
    gap_word: cython.int = words.number(gap)
    separator_word: cython.int = words.number(separator)
    sink: Sink = Sink()
    pairs = vector[WordPair]()
    for index in range(alignment.pairings.size()):
        _write_key(sink, alignment, index, b" ")
        alignment.word_pairs(index, cython.address(pairs))
        for step in range(pairs.size()):
            if step:
                _write_word(sink, words, separator_word)
            _write_word(sink, words, _or_gap(pairs[step].reference, gap_word))
            _write_word(sink, words, _or_gap(pairs[step].hypothesis, gap_word))
        sink.append(b"\n", 1)
        if sink.size > 60_000:
            write(sink.take())
    write(sink.take())


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _or_gap(word: cython.int, gap_word: cython.int) -> cython.int:
    return word if word >= 0 else gap_word


@cython.cfunc
def _write_centred(
    sink: Sink, text: cython.p_const_char, length: cython.Py_ssize_t, padding: cython.int
) -> cython.int:
    """Followed by the two spaces that part the columns."""
    sink.reserve(length + padding + 2)
    memset(sink.data + sink.size, ord(" "), length + padding + 2)
    memcpy(sink.data + sink.size + (padding + 1) // 2, text, length)
    sink.size += length + padding + 2
    return 0


@cython.cfunc
def _widths(words: Vocabulary, in_characters: cython.bint) -> vector[cython.int]:
    widths = vector[cython.int]()
    widths.assign(words.size, 0)
    for word in range(words.size):
        for place in range(words.length(word)):
            widths[word] += not in_characters or words.text(word)[place] & 0xC0 != 0x80
    return widths


def per_utterance_table(alignment: Alignment, gap: bytes, in_characters: cython.bint) -> bytes:
    """Four lines per utterance. Columns are measured in UTF-8 characters, or else in bytes."""
    words: Vocabulary = alignment.reference.vocabulary
    gap_word: cython.int = words.number(gap)
    widths = _widths(words, in_characters)
    sink: Sink = Sink()
    pairs = vector[WordPair]()
    tally = cython.declare(cython.int[4])
    row: cython.int
    for index in range(alignment.pairings.size()):
        pairing: Pairing = alignment.pairings[index]
        alignment.word_pairs(index, cython.address(pairs))
        for row in range(3):
            _write_key(sink, alignment, index, (b" ref  ", b" hyp  ", b" op   ")[row])
            for step in range(pairing.num_steps):
                above = _or_gap(pairs[step].reference, gap_word)
                below = _or_gap(pairs[step].hypothesis, gap_word)
                width = max(widths[above], widths[below], 1)
                word = below if row else above
                if row < 2:
                    _write_centred(sink, words.text(word), words.length(word), width - widths[word])
                else:
                    letter = alignment.steps.data() + pairing.first_step + step
                    _write_centred(sink, letter, 1, width - 1)
            sink.size -= 2 if pairing.num_steps else 0
            sink.append(b"\n", 1)
        _write_key(sink, alignment, index, b" #csid ")
        tally[1], tally[2], tally[3] = pairing.substitutions, pairing.insertions, pairing.deletions
        tally[0] = pairing.num_steps - tally[1] - tally[2] - tally[3]
        sink.put_ints(tally, 4, ord(" "))
        sink.append(b"\n", 1)
    return sink.take()


def spelled_sides(alignment: Alignment, spell: Callable[[bytes], str]) -> list[list[str]]:
    """Each utterance's reference words, then its hypothesis words. Each word is spelled once."""
    words = [spell(alignment.spelling(n)) for n in range(alignment.reference.vocabulary.size)]
    pairs = vector[WordPair]()
    sides = []
    for index in range(alignment.pairings.size()):
        alignment.word_pairs(index, cython.address(pairs))
        sides.append([words[pair.reference] for pair in pairs if pair.reference >= 0])
        sides.append([words[pair.hypothesis] for pair in pairs if pair.hypothesis >= 0])
    return sides


@cython.cfunc
def _count_pairs(alignment: Alignment) -> IntMap:
    """A key is two digits in the base of the vocabulary's size plus one. A gap's digit is 0."""
    counts: IntMap = IntMap()
    pairs = vector[WordPair]()
    base: cython.longlong = alignment.reference.vocabulary.size + 1
    for index in range(alignment.pairings.size()):
        alignment.word_pairs(index, cython.address(pairs))
        for pair in pairs:
            count = counts.at((pair.reference + 1) * base + pair.hypothesis + 1, 0)
            count[0] += 1
    return counts


def pair_counts(alignment: Alignment) -> list[tuple[bytes, bytes, int]]:
    """How often each reference word met each hypothesis word, in no order. A gap is empty."""
    counts = _count_pairs(alignment)
    base: cython.longlong = alignment.reference.vocabulary.size + 1
    spelling = alignment.spelling
    return [
        (spelling(cell.key // base - 1), spelling(cell.key % base - 1), cell.value)
        for cell in counts.cells
        if cell.used
    ]


def operations_table(alignment: Alignment, gap: bytes, in_characters: cython.bint) -> bytes:
    """A line for each pair of words with its count, in the order of Kaldi's `sort -i`.

    That skips every byte outside printable ASCII, and breaks ties on the whole line.
    """
    words: Vocabulary = alignment.reference.vocabulary
    gap_word: cython.int = words.number(gap)
    counts, widths = _count_pairs(alignment), _widths(words, in_characters)
    base: cython.longlong = words.size + 1
    most: cython.int = 0
    width: cython.int = 0
    for cell in counts.cells:
        if cell.used:
            said, heard = cell.key // base - 1, cell.key % base - 1
            width = max(width, widths[_or_gap(said, gap_word)], widths[_or_gap(heard, gap_word)])
            most = max(most, cell.value)
    width, digits = min(width, WIDEST_WORD), _num_digits(most)
    rows = vector[string]()
    sink: Sink = Sink()
    sides = cython.declare(cython.int[2])
    for cell in counts.cells:
        if not cell.used:
            continue
        said, heard = cell.key // base - 1, cell.key % base - 1
        sides[0], sides[1] = _or_gap(said, gap_word), _or_gap(heard, gap_word)
        kind: cython.int = 0 if said == heard else 1 if heard < 0 else 2 if said < 0 else 3
        # Each line follows the key that it is sorted by, and a zero byte.
        sink.size = 0
        sink.put_char(ord("0") + kind)
        sink.put_int(2_000_000_000 - cell.value)
        for word in sides[:2]:
            for letter in words.text(word)[: words.length(word)]:
                if 32 <= letter < 127:
                    sink.put_char(letter)
            sink.put_char(1)
        sink.put_char(0)
        sink.write(OPERATIONS[kind])
        for word in sides[:2]:
            _write_spaces(sink, width - widths[word])
            sink.append(words.text(word), words.length(word))
            _write_spaces(sink, 4)
        _write_spaces(sink, digits - _num_digits(cell.value))
        sink.put_int(cell.value)
        sink.put_char(ord("\n"))
        rows.push_back(string(sink.data, sink.size))
    sort(rows.begin(), rows.end())
    sink.size = 0
    for row in range(rows.size()):
        start = strlen(rows[row].c_str()) + 1
        sink.append(rows[row].c_str() + start, rows[row].size() - start)
    return sink.take()


@cython.cfunc
def _write_spaces(sink: Sink, count: cython.int) -> cython.int:
    for _ in range(count):
        sink.put_char(ord(" "))
    return 0


@cython.cfunc
@cython.exceptval(check=False)
def _num_digits(number: cython.int) -> cython.int:
    return 1 if number < 10 else 1 + _num_digits(number // 10)


@cython.final
@cython.cclass
class QuotedSteps:
    """An alignment's steps as JSON arrays of kind, reference and hypothesis."""

    alignment: Alignment
    quoted: list
    sink: Sink

    def __init__(self, alignment: Alignment, quote: Callable[[bytes], bytes]) -> None:
        self.alignment, self.sink = alignment, Sink()
        words = range(-1, alignment.reference.vocabulary.size)
        self.quoted = [quote(alignment.spelling(word)) for word in words]

    def of(self, index: cython.int) -> bytes:
        """One utterance's arrays, with commas between them."""
        pairing: Pairing = self.alignment.pairings.at(index)
        pairs = vector[WordPair]()
        self.alignment.word_pairs(index, cython.address(pairs))
        for step in range(pairing.num_steps):
            self.sink.write(b', ["' if step else b'["')
            self.sink.append(self.alignment.steps.data() + pairing.first_step + step, 1)
            self.sink.write(b'", ')
            self.sink.write(self.quoted[pairs[step].reference + 1])
            self.sink.write(b", ")
            self.sink.write(self.quoted[pairs[step].hypothesis + 1])
            self.sink.write(b"]")
        return self.sink.take()
