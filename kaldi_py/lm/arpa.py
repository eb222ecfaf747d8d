"""Reads an ARPA file into a back-off FST, in one pass and with no table of n-grams beside it.

State 0 is the empty history. Every n-gram below the highest order is a state, whose first arc
backs off to its longest suffix in the model. An order's arcs are laid down when its section ends.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.fst.fst import Fst, FstArc
from cython.cimports.kaldi_py.lang.symbols import SymbolTable
from cython.cimports.kaldi_py.lm.arpa import Ngram
from cython.cimports.kaldi_py.native.interner import Interner
from cython.cimports.kaldi_py.native.numbers import is_space, parse_double, skip_blanks
from cython.cimports.kaldi_py.native.source import Source
from cython.cimports.libc.math import INFINITY, M_LN10
from cython.cimports.libc.string import memcpy
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError, StreamError, printable
from kaldi_py.table.text import clean_lines

# The label of a word that no lattice can hold. N-grams with such a word are left out.
UNUSED = cython.declare(cython.int, 0)
MAX_WORD_ID = 100_000_000


@cython.cfunc
@cython.exceptval(check=False)
def _parse_cost(cursor: cython.p_const_char, cost: cython.p_float) -> cython.p_const_char:
    """The next field, or NULL if this one is no usable base-10 logarithm."""
    value: cython.double = 0
    cursor = parse_double(cursor, cython.address(value))
    cost[0] = -M_LN10 * value
    if not cursor or not cost[0] > -INFINITY or not (cursor[0] == 0 or is_space(cursor[0])):
        return cython.NULL
    return skip_blanks(cursor)


@cython.final
@cython.cclass
class _Builder:
    """The trie. The states from `first_history` on are the histories of the order being read."""

    fst: Fst
    ngrams: vector[Ngram]
    first_history: cython.int
    backoffs: vector[FstArc]
    # By label, the state of each 1-gram. It saves the longest and commonest search.
    word_states: vector[cython.int]

    def __init__(self, num_labels: int) -> None:
        self.fst = Fst()
        self.fst.finals.push_back(INFINITY)
        self.word_states.assign(num_labels, -1)

    @cython.cfunc
    @cython.exceptval(check=False)
    def after(self, state: cython.int, word: cython.int) -> cython.int:
        """The state of a history and one more word, or -1."""
        if state == 0:
            return self.word_states[word]
        index = self.fst.find(state, word)
        if index < 0:
            return -1
        return self.fst.arcs[index].target

    @cython.cfunc
    @cython.exceptval(check=False)
    def longest_match(self, state: cython.int, word: cython.int) -> cython.int:
        """Where the word leads from the nearest proper suffix of a history that lists it."""
        while state > 0:
            state = self.fst.arcs[self.fst.first_arc[state]].target
            if (found := self.after(state, word)) >= 0:
                return found
        return 0

    @cython.cfunc
    def lay_down_arcs(self) -> None:
        """A counting sort by history. Until `link_arcs`, an arc's target is its n-gram's index."""
        fst: Fst = self.fst
        slots = vector[cython.Py_ssize_t]()
        slots.resize(fst.finals.size() - self.first_history)
        for ngram in self.ngrams:
            slots[ngram.history - self.first_history] += 1
        size = fst.arcs.size() + self.backoffs.size() + self.ngrams.size()
        fst.arcs.reserve(size)
        fst.arcs.resize(size)
        for place in range(slots.size()):
            first: cython.Py_ssize_t = fst.first_arc.back()
            if self.first_history:
                fst.arcs[first] = self.backoffs[place]
                first += 1
            fst.first_arc.push_back(first + slots[place])
            slots[place] = first
        for index in range(self.ngrams.size()):
            ngram = self.ngrams[index]
            place = ngram.history - self.first_history
            fst.arcs[slots[place]] = FstArc(ngram.word, ngram.word, ngram.cost, index)
            slots[place] += 1
        self.backoffs.clear()

    @cython.cfunc
    def link_arcs(self, is_highest: cython.bint) -> cython.int:
        """Returns the last word of an n-gram that is listed twice, or 0."""
        fst: Fst = self.fst
        end: cython.int = fst.finals.size()
        for state in range(self.first_history, end):
            fst.sort_state(state)
            previous: cython.int = 0
            for index in range(fst.seek(state, 1), fst.first_arc[state + 1]):
                arc = fst.arcs.data() + index
                if arc.input == previous:
                    return previous
                previous = arc.input
                suffix = self.longest_match(state, arc.input)
                if is_highest:
                    arc.target = suffix
                else:
                    self.backoffs.push_back(FstArc(0, 0, self.ngrams[arc.target].backoff, suffix))
                    arc.target = fst.finals.size()
                    fst.finals.push_back(INFINITY)
                if state == 0:
                    self.word_states[arc.input] = arc.target
        self.first_history = end
        self.ngrams.clear()
        return 0


@cython.final
@cython.cclass
class _Reader:
    source: Source
    line: cython.longlong
    builder: _Builder
    ids: dict
    spellings: Interner
    labels: vector[cython.int]
    key: vector[cython.longlong]
    words: vector[cython.int]
    # The history of the line before, and the state after each of its words.
    recent_words: vector[cython.int]
    recent_states: vector[cython.int]
    start_label: cython.int
    end_label: cython.int
    unknown: cython.int

    def __init__(self, source: Source, symbols: SymbolTable) -> None:
        if symbols.largest_id > MAX_WORD_ID:
            raise KaldiPyError(f"{symbols.name} has an id above {MAX_WORD_ID}, the limit for ARPA")
        # The model's own marks take ids past the table's: <s>, </s>, <UNK> and <unk>.
        self.source, self.spellings = source, Interner()
        self.builder = _Builder(symbols.largest_id + 5)
        self.start_label, self.end_label = symbols.largest_id + 1, symbols.largest_id + 2
        self.ids = symbols.ids() | {"<s>": self.start_label, "</s>": self.end_label}
        self.unknown = -1

    def next_text(self) -> bytes:
        """The next line that is not blank."""
        while self.source.has(1):
            self.line += 1
            if text := self.source.read_line().strip():
                return text
        raise KaldiPyError("the file ends too soon: it is cut short, or not in ARPA format")

    def read_header(self) -> tuple[int, bytes]:
        """The highest order, and the line after the counts.

        Recipes filter n-grams out without correcting the counts, so these are not used.
        """
        while not clean_lines(self.next_text(), "not ARPA text").rstrip().endswith(b"\\data\\"):
            pass
        order = 0
        while (text := self.next_text()).startswith(b"ngram"):
            order += 1
        return order, text

    @cython.cfunc
    def add_word(self, spelling: bytes) -> None:
        word = spelling.decode(errors="surrogateescape")
        label: cython.int = self.ids.get(word, UNUSED)
        if word.lower() == "<unk>" and (self.unknown < 0 or word.islower()):
            label = self.unknown = label or self.end_label + 1 + word.islower()
        self.spellings.add(self.key.data(), self.key.size())
        self.labels.push_back(label)

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def label(
        self, spelling: cython.p_const_char, length: cython.Py_ssize_t, order: cython.int
    ) -> cython.int:
        self.key.resize((length + 7) >> 3)
        self.key[self.key.size() - 1] = 0
        memcpy(self.key.data(), spelling, length)
        number = self.spellings.find(self.key.data(), self.key.size())
        if number >= 0:
            return self.labels[number]
        if order > 1:
            raise KaldiPyError(f"'{printable(spelling[:length])}' is not among the 1-grams")
        self.add_word(spelling[:length])
        return self.labels.back()

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def parse(
        self, cursor: cython.p_const_char, order: cython.int, ngram: cython.pointer[Ngram]
    ) -> cython.bint:
        """Fills `words` and the costs. False if the line has another shape."""
        cursor = _parse_cost(cursor, cython.address(ngram.cost))
        if not cursor:
            return False
        for place in range(order):
            spelling = cursor
            while cursor[0] not in b" \t\r\n\0":
                cursor += 1
            if cursor == spelling:
                return False
            self.words[place] = self.label(spelling, cursor - spelling, order)
            cursor = skip_blanks(cursor)
        ngram.word, ngram.backoff = self.words[order - 1], 0
        if cursor[0] not in b"\n\0":
            cursor = _parse_cost(cursor, cython.address(ngram.backoff))
        return cursor != cython.NULL and cursor[0] in b"\n\0"

    @cython.cfunc
    @cython.exceptval(check=False)
    def can_occur(self, order: cython.int) -> cython.bint:
        for place in range(order):
            word: cython.int = self.words[place]
            if word == UNUSED or (word == self.start_label and place > 0):
                return False
            if word == self.end_label and place < order - 1:
                return False
        return True

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def history(self, order: cython.int) -> cython.int:
        changed: cython.bint = False
        for place in range(order - 1):
            changed |= self.words[place] != self.recent_words[place]
            if changed:
                state = self.builder.after(self.recent_states[place], self.words[place])
                if state < 0:
                    raise KaldiPyError(f"this {order}-gram's history is not a {order - 1}-gram")
                self.recent_words[place] = self.words[place]
                self.recent_states[place + 1] = state
        return self.recent_states[order - 1]

    @cython.cfunc
    def read_section(self, order: cython.int) -> None:
        """Up to the next line that starts with a backslash."""
        source = self.source
        self.words.resize(order)
        self.recent_words.assign(order, -1)
        self.recent_states.assign(order, 0)
        ngram = cython.declare(Ngram)
        while source.has(1):
            length = source.line_end(0)
            cursor = skip_blanks(source.data + source.position)
            if cursor[0] == ord("\\"):
                break
            self.line += 1
            if cursor < source.data + source.position + length:
                if not self.parse(cursor, order, cython.address(ngram)):
                    raise KaldiPyError(f"'{printable(source.read_line())}' is not a {order}-gram")
                if self.can_occur(order):
                    ngram.history = self.history(order)
                    self.builder.ngrams.push_back(ngram)
            source.position = min(source.position + length + 1, source.end)

    def read(self) -> Fst:
        highest, text = self.read_header()
        for order in range(1, max(highest, 1) + 1):
            # Some tools leave out the heading of an empty order.
            if text == b"\\%d-grams:" % order:
                self.read_section(order)
                text = self.next_text()
            self.builder.lay_down_arcs()
            if repeated := self.builder.link_arcs(order >= highest):
                word = next((w for w, label in self.ids.items() if label == repeated), "<unk>")
                raise KaldiPyError(f"a {order}-gram that ends in {printable(word)} came twice")
        if text != b"\\end\\":
            raise KaldiPyError(f"expected \\end\\ after {highest} orders, not '{printable(text)}'")
        self.source.read_all()  # Reaching the end checks a gzip file's CRC.
        return self.mark_ends()

    def mark_ends(self) -> Fst:
        """The arcs for `<s>` and `</s>` become the start state and the final costs."""
        fst: Fst = self.builder.fst
        index = fst.find(0, self.start_label)
        fst.start = 0
        if index >= 0:
            fst.start = fst.arcs[index].target
        if fst.find(0, self.end_label) < 0:
            raise KaldiPyError("</s> is not among the 1-grams, so no sentence can end")
        kept: cython.Py_ssize_t = 0
        for state in range(fst.finals.size()):
            first: cython.Py_ssize_t = fst.first_arc[state]
            fst.first_arc[state] = kept
            for index in range(first, fst.first_arc[state + 1]):
                arc: FstArc = fst.arcs[index]
                if arc.input == self.end_label:
                    fst.finals[state] = arc.cost
                elif arc.input != self.start_label:
                    fst.arcs[kept] = arc
                    kept += 1
        fst.first_arc[fst.finals.size()] = kept
        fst.arcs.resize(kept)
        return fst


def read_arpa(source: Source, symbols: SymbolTable) -> tuple[Fst, int]:
    """The model over the ids of `symbols`, and its unknown word or -1. Closes the source."""
    reader = _Reader(source, symbols)
    with source:
        try:
            return reader.read(), reader.unknown
        except StreamError:
            raise
        except KaldiPyError as error:
            raise error.within(f"{source.name}: line {reader.line}") from None
