"""Finds every occurrence of a list of phrases in a text or a lattice, in one pass over it."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.keywords.matching import MatchLink, PartialMatch, TrieNode
from cython.cimports.kaldi_py.lang.symbols import SymbolTable
from cython.cimports.kaldi_py.lattice.lattice import Lattice
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.kaldi_py.native.hash_tables import IntMap
from cython.cimports.kaldi_py.native.interner import pack
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError
from kaldi_py.keywords.phrases import decoded, units_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# Unit numbers count from 1. One that no phrase has is OTHER, and a word's units end in END.
END = cython.declare(cython.int, 0)
OTHER = cython.declare(cython.int, -1)
MAX_LINKS = cython.declare(cython.size_t, 100_000_000)


@cython.final
@cython.cclass
class PhraseTrie:
    """Phrases are numbered in the order given, and node 0 is the root. Threads may share it.

    Phrases with the same units end at one node, and are chained by `next_phrase`.
    """

    if TYPE_CHECKING:
        nodes: vector[TrieNode]
        next_phrase: vector[int]
        unit_numbers: dict[str, int]
        spellings: dict[bytes, tuple]

    def __init__(self, phrases: Iterable[tuple], encoding: str | None = None) -> None:
        """Each phrase is a tuple of units. `encoding` is that of the words to be matched."""
        self.edges, self.unit_numbers, self.spellings = IntMap(), {}, {}
        self.encoding = encoding
        self.nodes.push_back(TrieNode(-1, False))
        for units in phrases:
            node: cython.int = 0
            for unit in units:
                number: cython.int = self.unit_numbers.setdefault(unit, len(self.unit_numbers) + 1)
                self.nodes[node].has_children = True
                node = self.edges.at(pack(node, number), self.nodes.size())[0]
                if node == cython.cast(cython.int, self.nodes.size()):
                    self.nodes.push_back(TrieNode(-1, False))
            self.next_phrase.push_back(self.nodes[node].first_phrase)
            self.nodes[node].first_phrase = self.next_phrase.size() - 1

    @cython.cfunc
    def numbers_of(self, word: bytes) -> tuple:
        """The numbers of a word's units."""
        numbers = self.spellings.get(word)
        if numbers is None:
            units = units_of(decoded(word, self.encoding))
            numbers = tuple([self.unit_numbers.get(unit, OTHER) for unit in units])
            self.spellings[word] = numbers
        return numbers

    def find(self, words: Iterable[bytes]) -> list[tuple[int, int, int]]:
        """Each occurrence in a text, as its phrase and the places of its first and last word."""
        units, places = vector[cython.int](), vector[cython.int]()
        for place, word in enumerate(words):
            for number in self.numbers_of(word):
                units.push_back(number)
                places.push_back(place)
        found = []
        for first in range(units.size()):
            node: cython.int = 0
            for last in range(first, units.size()):
                node = self.edges.get(pack(node, units[last]), -1)
                if node < 0:
                    break
                phrase = self.nodes[node].first_phrase
                while phrase >= 0:
                    found.append((phrase, places[first], places[last]))
                    phrase = self.next_phrase[phrase]
        return found


@cython.final
@cython.cclass
class LatticeMatches:
    """The `links` of all occurrences on all paths, in the order of their arcs.

    Following links from one that begins to one that completes spells one occurrence, and each
    occurrence is spelled once. Arcs without a word carry a match along. Sorts the lattice.
    """

    if TYPE_CHECKING:
        units: vector[int]
        first_partial: vector[int]
        partials: vector[PartialMatch]
        links: vector[MatchLink]

    def __init__(self, trie: PhraseTrie, lattice: Lattice, symbols: SymbolTable) -> None:
        self.trie, self.lattice = trie, lattice
        self.word_starts, self.partial_numbers = IntMap(), IntMap()
        words = vector[cython.int]()
        with cython.nogil:
            for arc in lattice.arcs:
                if arc.word and self.word_starts.get(arc.word, -1) < 0:
                    self.word_starts.at(arc.word, 0)
                    words.push_back(arc.word)
        for word in words:
            self.word_starts.at(word, 0)[0] = self.units.size()
            for number in trie.numbers_of(symbols.symbol_bytes(word)):
                self.units.push_back(number)
            self.units.push_back(END)
        with cython.nogil:
            lattice.check_costs()
            require_sorted(lattice)
            self.link_arcs()
            self.drop_dead_ends()

    def __bool__(self) -> bool:
        return not self.links.empty()

    def phrases(self) -> set[int]:
        """The numbers of those that occur."""
        return {link.phrase for link in self.links if link.after < 0}

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def arrive(self, link: MatchLink, node: cython.int) -> cython.int:
        """Add a link that leaves a partial match at its arc's target."""
        target = self.lattice.arcs[link.arc].target
        link.after = self.partial_numbers.at(pack(target, node), self.partials.size())[0]
        if link.after == cython.cast(cython.int, self.partials.size()):
            self.partials.push_back(PartialMatch(node, self.first_partial[target], False))
            self.first_partial[target] = link.after
        self.links.push_back(link)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def read_word(self, link: MatchLink, node: cython.int, place: cython.int) -> cython.int:
        """Go down the trie from a node, by a word's units from `place` on."""
        while self.units[place] != END:
            node = self.trie.edges.get(pack(node, self.units[place]), -1)
            if node < 0:
                return 0
            link.phrase = self.trie.nodes[node].first_phrase
            while link.phrase >= 0:
                self.links.push_back(link)
                link.phrase = self.trie.next_phrase[link.phrase]
            place += 1
        return self.arrive(link, node) if self.trie.nodes[node].has_children else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def link_arcs(self) -> cython.int:
        self.first_partial.assign(self.lattice.num_states, -1)
        for state in range(self.lattice.num_states):
            for arc in range(self.lattice.first_arc[state], self.lattice.first_arc[state + 1]):
                word = self.lattice.arcs[arc].word
                place = self.word_starts.get(word, -1)
                before = self.first_partial[state]
                while before >= 0:
                    link: MatchLink = MatchLink(state, arc, before, -1, -1)
                    if word:
                        self.read_word(link, self.partials[before].node, place)
                    else:
                        self.arrive(link, self.partials[before].node)
                    before = self.partials[before].next
                while word and self.units[place] != END:
                    if self.units[place] != OTHER:
                        self.read_word(MatchLink(state, arc, -1, -1, -1), 0, place)
                    place += 1
            if self.links.size() > MAX_LINKS:
                with cython.gil:
                    raise KaldiPyError("the phrases match over 100 million arcs; prune it first")
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def drop_dead_ends(self) -> cython.int:
        """Keep only the links that lead on to a whole phrase."""
        kept: cython.Py_ssize_t = self.links.size()
        for index in range(kept - 1, -1, -1):
            link = self.links[index]
            if link.after < 0 or self.partials[link.after].completes:
                if link.before >= 0:
                    self.partials[link.before].completes = True
                kept -= 1
                self.links[kept] = link
        self.links.erase(self.links.begin(), self.links.begin() + kept)
        return 0
