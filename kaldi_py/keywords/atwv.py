"""Kaldi's approximation of NIST's term-weighted values, with its pairing and its rounding.

Kaldi visits utterances and keywords in the order of C++'s hash maps. That decides the order of
the alignment's last lines and of the float32 sums, so the same maps give the order here.
"""

from __future__ import annotations

from _struct import unpack

import cython
from cython.cimports.kaldi_py.keywords.atwv import Term
from cython.cimports.kaldi_py.native.hash_tables import IntMap
from cython.cimports.kaldi_py.native.interner import pack
from cython.cimports.kaldi_py.native.numbers import is_space, parse_double, skip_blanks
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.native.source import Source
from cython.cimports.libc.math import INFINITY, fabs
from cython.cimports.libcpp.string import string
from cython.cimports.libcpp.unordered_map import unordered_map
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.table.reader import key_bytes, read_table
from kaldi_py.table.specifier import ReadSpecifier

MIN_SWEEP_STEP = 1e-4
_CSV_HEADING = (
    b"language,file,channel,termid,term,ref_bt,ref_et,sys_bt,sys_et,sys_score,sys_decision,"
    b"alignment\n"
)


@cython.final
@cython.cclass
class _TermReader:
    """A table's value is an utterance's number, two frames and a score."""

    values: cython.double[4]
    numbers: unordered_map[string, cython.int]
    names: list
    terms: vector[Term]
    reads_on: cython.bint

    def __init__(self) -> None:
        self.names = []

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def number(self, name: string) -> cython.int:
        if not self.numbers.count(name):
            self.numbers[name] = len(self.names)
            self.names.append(name)
        return self.numbers[name]

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def add(self, keyword: cython.int) -> cython.bint:
        """Keep the `values`, unless one is out of range."""
        for place in range(4):
            if not fabs(self.values[place]) < (1e9 if place < 3 else INFINITY):
                return False
        term: Term = Term(keyword, 0, 0, 0, self.values[3], -1)
        term.utterance = cython.cast(cython.int, self.values[0])
        term.start = cython.cast(cython.int, self.values[1])
        term.end = cython.cast(cython.int, self.values[2])
        self.terms.push_back(term)
        return True

    def read_binary(self, source: Source) -> None:
        if source.read(3) != b"\0B\4" or source.read_int() != 4:
            raise KaldiPyError("this is not a vector of 4 numbers")
        for place in range(4):
            size = source.read(1)[0]
            if size not in (4, 8):
                raise KaldiPyError("this is not a vector of 4 numbers")
            self.values[place] = unpack("<f" if size == 4 else "<d", source.read(size))[0]

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def parse_line(self, source: Source, offset: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Parse the `values` from an offset on. Returns the whole line's length, or else 0."""
        length = source.line_end(offset)
        cursor: cython.p_const_char = source.data + source.position + offset
        for place in range(4):
            cursor = parse_double(skip_blanks(cursor), self.values + place)
            if not cursor or not (cursor[0] == 0 or is_space(cursor[0])):
                return 0
        if skip_blanks(cursor) != source.data + source.position + length:
            return 0
        return min(length + 1, source.end - source.position)

    def read_value(self, source: Source) -> int:
        """The place of the term, which lacks its keyword. Plain lines after it are taken too."""
        if source.peek() == 0:
            self.read_binary(source)
        elif length := self.parse_line(source, 0):
            source.position += length
        else:
            raise KaldiPyError(
                "expected an utterance's number, two frames and a score, "
                f"not '{printable(source.read_line())}'"
            )
        place = self.terms.size()
        if not self.add(-1):
            raise KaldiPyError("a number is out of range")
        while self.reads_on and (key := source.next_key()):
            length = self.parse_line(source, key)
            if not (length and self.add(self.number(string(source.data + source.position, key)))):
                break
            source.position += length
        return place

    def read(self, rspecifier: str) -> None:
        specifier = ReadSpecifier(rspecifier)
        self.reads_on = not (specifier.is_script or specifier.permissive)
        for key, place in read_table(rspecifier, self.read_value):
            self.terms[place].keyword = self.number(key_bytes(key))


@cython.cfunc
def _in_hash_order(numbers: list, names: list) -> list:
    """Distinct numbers, as a map lists them that got their names in this order."""
    places = unordered_map[string, cython.int]()
    for number in numbers:
        name: string = names[number]
        places[name] = number
    return [entry.second for entry in places]


@cython.cfunc
@cython.exceptval(check=False)
def _term_value(
    right: cython.float,
    alarms: cython.float,
    said: cython.float,
    trials: cython.float,
    beta: cython.float,
) -> cython.float:
    one: cython.float = 1
    return one - (one - right / said) - beta * (alarms / (trials - said))


@cython.cfunc
@cython.exceptval(check=False)
def _next_mean(mean: cython.float, value: cython.float, count: cython.int) -> cython.float:
    """The mean of `count` values and one more."""
    total: cython.float = mean * count
    return total / (count + 1.0) + value / (count + 1.0)


@cython.final
@cython.cclass
class TermAlignment:
    """Each hit in turn takes the free occurrence near it that it overlaps best."""

    names: list
    references: vector[Term]
    hits: vector[Term]
    # The references of one keyword in one utterance are a group.
    group_numbers: IntMap
    groups: vector[vector[cython.int]]
    missed: vector[cython.int]

    def __init__(self, references: str, hits: str, max_distance: cython.int) -> None:
        """The first two are rspecifiers. The middles of a pair are at most `max_distance` apart."""
        reader: _TermReader = _TermReader()
        reader.read(references)
        self.references.swap(reader.terms)
        reader.read(hits)
        self.hits.swap(reader.terms)
        self.names, self.group_numbers = reader.names, IntMap()
        for index in range(self.references.size()):
            term = self.references[index]
            key = pack(term.utterance, term.keyword)
            group: cython.size_t = self.group_numbers.at(key, self.groups.size())[0]
            self.groups.resize(max(self.groups.size(), group + 1))
            self.groups[group].push_back(index)
        for index in range(self.hits.size()):
            self.pair(index, max_distance)
        self.list_missed()

    def sizes(self) -> tuple[int, int]:
        """The numbers of references and of hits."""
        return self.references.size(), self.hits.size()

    @cython.cfunc
    @cython.exceptval(check=False)
    def pair(self, index: cython.int, max_distance: cython.int) -> cython.void:
        hit: cython.pointer[Term] = self.hits.data() + index
        group = self.group_numbers.get(pack(hit.utterance, hit.keyword), -1)
        if group < 0:
            return
        best: cython.float = -INFINITY
        for place in range(self.groups[group].size()):
            said = self.references[self.groups[group][place]]
            distance = abs((said.start + said.end) // 2 - (hit.start + hit.end) // 2)
            shared: cython.float = min(said.end, hit.end) - max(said.start, hit.start)
            joined: cython.float = max(said.end, hit.end) - min(said.start, hit.start)
            if said.partner < 0 and distance <= max_distance and shared / joined > best:
                best, hit.partner = shared / joined, self.groups[group][place]
        if hit.partner >= 0:
            self.references[hit.partner].partner = index

    @cython.cfunc
    def list_missed(self) -> None:
        utterances = unordered_map[cython.int, cython.int]()
        keywords: dict = {}
        for group in range(self.groups.size()):
            term = self.references[self.groups[group][0]]
            utterances[term.utterance] = 0
            keywords.setdefault(term.utterance, []).append(term.keyword)
        for entry in utterances:
            for keyword in _in_hash_order(keywords[entry.first], self.names):
                for index in self.groups[self.group_numbers.get(pack(entry.first, keyword), 0)]:
                    if self.references[index].partner < 0:
                        self.missed.push_back(index)

    @cython.cfunc
    def write_times(self, sink: Sink, term: cython.pointer[Term], frame_rate: cython.float) -> None:
        """Two fields, which are empty without a term."""
        if term:
            sink.put_float(term.start / frame_rate, 6)
        sink.put_char(ord(","))
        if term:
            sink.put_float(term.end / frame_rate, 6)
        sink.put_char(ord(","))

    @cython.cfunc
    def write_row(
        self,
        sink: Sink,
        said: cython.pointer[Term],
        hit: cython.pointer[Term],
        frame_rate: cython.float,
    ) -> None:
        term = said if said else hit
        sink.put_char(ord(","))
        sink.put_int(term.utterance)
        sink.put_text(b",1,")
        for _ in range(2):
            sink.write(self.names[term.keyword])
            sink.put_char(ord(","))
        self.write_times(sink, said, frame_rate)
        self.write_times(sink, hit, frame_rate)
        if not hit:
            sink.put_text(b",,MISS\n")
            return
        sink.put_float(hit.score, 6)
        if hit.score >= 0.5:
            sink.write(b",YES,CORR\n" if said else b",YES,FA\n")
        else:
            sink.write(b",NO,MISS\n" if said else b",NO,CORR!DET\n")

    def write_csv(self, sink: Sink, frame_rate: cython.float) -> None:
        """Write the alignment as NIST's F4DE does. Its decisions are always at 0.5."""
        sink.write(_CSV_HEADING)
        for index in range(self.hits.size()):
            hit = self.hits.data() + index
            said = self.references.data() + hit.partner if hit.partner >= 0 else cython.NULL
            self.write_row(sink, said, hit, frame_rate)
        for index in self.missed:
            self.write_row(sink, self.references.data() + index, cython.NULL, frame_rate)

    def values(
        self, trials: cython.float, beta: cython.float, threshold: cython.float, step: cython.float
    ) -> dict[str, float]:
        """The measures by Kaldi's names. MTWV and OTWV try thresholds `step` apart."""
        thresholds = vector[cython.float]()
        swept: cython.float = 0
        while swept <= 1:
            thresholds.push_back(swept)
            swept += step
        num_swept: cython.int = thresholds.size()
        thresholds.push_back(threshold)
        said, unseen = vector[cython.int](), vector[cython.int]()
        hits_of = vector[vector[Term]]()
        said.resize(len(self.names))
        unseen.resize(len(self.names))
        hits_of.resize(len(self.names))
        met = []
        for term in self.references:
            said[term.keyword] += 1
        for term in self.hits:
            if hits_of[term.keyword].empty():
                met.append(term.keyword)
            hits_of[term.keyword].push_back(term)
        for index in self.missed:
            keyword = self.references[index].keyword
            if hits_of[keyword].empty() and not unseen[keyword]:
                met.append(keyword)
            unseen[keyword] += 1
        actual: cython.float = 0
        supremum: cython.float = 0
        optimum: cython.float = 0
        means = vector[cython.double]()
        means.resize(num_swept)
        count: cython.int = 0
        for keyword in _in_hash_order(met, self.names):
            if not said[keyword]:
                continue
            if not trials > said[keyword]:
                name = printable(self.names[keyword])
                raise KaldiPyError(f"{name} occurs {said[keyword]} times in only {trials:g} trials")
            best: cython.float = -INFINITY
            for place in range(num_swept + 1):
                right: cython.int = 0
                taken: cython.int = 0
                for term in hits_of[keyword]:
                    taken += term.score >= thresholds[place]
                    right += (term.score >= thresholds[place]) & (term.partner >= 0)
                value = _term_value(right, taken - right, said[keyword], trials, beta)
                if place == num_swept:
                    actual = _next_mean(actual, value, count)
                else:
                    best = max(best, value)
                    means[place] = value / (count + 1.0) + means[place] * count / (count + 1.0)
            lost: cython.float = cython.cast(cython.float, unseen[keyword]) / said[keyword]
            supremum = _next_mean(supremum, 1 - lost, count)
            optimum = _next_mean(optimum, best, count)
            count += 1
        maximum: cython.float = -INFINITY
        for place in range(num_swept):
            if means[place] > maximum:
                maximum, swept = means[place], thresholds[place]
        return {
            "ATWV": actual,
            "STWV": supremum,
            "MTWV": maximum,
            "MTWV threshold": swept,
            "OTWV": optimum,
        }
