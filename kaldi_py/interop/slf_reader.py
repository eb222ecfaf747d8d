"""Reads HTK's Standard Lattice Format, as the HTK Book's chapter of that name defines it."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.interop.slf_fields import Fields
from cython.cimports.kaldi_py.interop.slf_reader import Item
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, make_arc
from cython.cimports.kaldi_py.lattice.order import top_sort
from cython.cimports.libc.math import INFINITY, NAN, isnan, log, lround
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError
from kaldi_py.interop.slf_fields import unquote
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.table.text import read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from kaldi_py.interop.slf_words import WordIds
    from kaldi_py.native.source import Source

# Kaldi counts time in transition-ids. No model has this one, so none is used with it by mistake.
PLACEHOLDER_ID = 999_999
_MAX_FRAMES = cython.declare(cython.int, 100_000_000)
_NUMBERS = {"base": 1, "tscale": 1, "lmscale": 1, "acscale": 1, "prscale": 1, "wdpenalty": 0}
_UNDEFINED = cython.declare(Item, Item(False, -1, -1, -1, NAN, 0, NAN, 0))


@cython.final
@cython.cclass
class _Graph:
    """One lattice as the file has it."""

    fields: Fields
    words: Any
    known: dict
    header: dict
    log_base: cython.double
    nodes: vector[Item]
    links: vector[Item]

    def __init__(self, fields: Fields, words: WordIds) -> None:
        self.fields, self.words, self.known = fields, words, words.known
        self.header = _NUMBERS | {"utterance": ""}
        while "N" not in self.header or "L" not in self.header:
            if not fields.next_line():
                raise KaldiPyError("the file ends before N= and L=, so it is not a whole lattice")
            while fields.next_field():
                self.read_header_field()
        if not (self.header["base"] >= 0 and self.header["tscale"] > 0):
            raise KaldiPyError("base= cannot be negative, and tscale= must be positive")
        base = self.header["base"]
        self.log_base = 0 if base == 0 else 1 if base == 1 else log(base)
        # A link takes a line of over 10 bytes, and brings at most one node with it.
        if max(self.header["N"] - 1, self.header["L"]) > (fields.end - fields.cursor) // 10:
            raise KaldiPyError(f"line {fields.line}: the file is too short for N= and L=")
        self.nodes.assign(cython.cast(cython.size_t, self.header["N"]), _UNDEFINED)
        self.links.assign(cython.cast(cython.size_t, self.header["L"]), _UNDEFINED)
        self.read_body()

    @cython.cfunc
    def read_header_field(self) -> None:
        fields = self.fields
        name = fields.name().decode(errors="replace")
        if fields.letter in b"NL":
            self.header[chr(fields.letter)] = fields.index(0x7FFFFFFF)
        elif fields.letter == ord("U"):
            self.header["utterance"] = unquote(fields.spelling()).decode(errors="surrogateescape")
        elif fields.letter in b"IJ":
            raise fields.refusal("comes before N= and L=")
        elif fields.letter == ord("S"):
            raise fields.refusal("starts a sub-lattice; expand it with HTK first")
        elif name == "dir" and fields.spelling() != b"f":
            raise fields.refusal("marks a backward lattice, which is not supported")
        elif name in ("start", "end"):
            self.header[name] = fields.index(0x7FFFFFFF)
        elif name in _NUMBERS:
            self.header[name] = fields.number()

    @cython.cfunc
    def read_body(self) -> None:
        """Up to the next lattice's header."""
        fields = self.fields
        nodes: cython.size_t = 0
        links: cython.size_t = 0
        while fields.next_line() and fields.cursor[0] in b"IJ" and fields.next_field():
            is_node: cython.bint = fields.letter == ord("I")
            if not fields.letter:
                raise fields.refusal("starts neither a node nor a link")
            items = cython.address(self.nodes) if is_node else cython.address(self.links)
            item = items.data() + fields.index(items.size())
            if item.defined:
                raise fields.refusal("is defined twice")
            self.read_item(item)
            if not is_node and min(item.source, item.target) < 0:
                raise KaldiPyError(f"line {fields.line}: the link lacks S= or E=")
            nodes += is_node
            links += not is_node
        nodes_implied: cython.bint = nodes == 0 and self.nodes.size() <= links + 1
        if links < self.links.size() or (nodes < self.nodes.size() and not nodes_implied):
            raise KaldiPyError(
                f"line {fields.line}: the lattice stops after {nodes} of its {self.nodes.size()} "
                f"nodes and {links} of its {self.links.size()} links"
            )

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def read_item(self, item: cython.pointer[Item]) -> cython.int:
        fields = self.fields
        item.defined = True
        while fields.next_field():
            if fields.letter == ord("S"):
                item.source = fields.index(self.nodes.size())
            elif fields.letter == ord("E"):
                item.target = fields.index(self.nodes.size())
            elif fields.letter == ord("W"):
                item.word = self.word()
            elif fields.letter == ord("t"):
                item.time = fields.number()
            elif fields.letter == ord("a"):
                item.acoustic = self.score()
            elif fields.letter == ord("l") or (fields.letter == ord("n") and isnan(item.language)):
                item.language = self.score()
            elif fields.letter == ord("r"):
                item.pronunciation = self.score()
            elif fields.letter in b"IJL":
                raise fields.refusal("is a sub-lattice, or belongs on a line of its own")
        if isnan(item.language):
            item.language = 0
        return 0

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def word(self) -> cython.int:
        spelling = self.fields.spelling()
        if (number := self.known.get(spelling)) is not None:
            return number
        try:
            return self.words.add(spelling)
        except KaldiPyError as error:
            raise error.within(f"line {self.fields.line}") from None

    @cython.cfunc
    @cython.exceptval(-1, check=True)
    def score(self) -> cython.double:
        value = self.fields.number()
        if self.log_base:
            return value * self.log_base
        if value < 0:
            raise self.fields.refusal("cannot be a probability, which base=0 makes it")
        return log(value)

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def terminal(self, name: str) -> cython.int:
        """The "start" or "end" node: as the header says, or the only one that can be it."""
        if name in self.header:
            if self.header[name] >= self.header["N"]:
                raise KaldiPyError(f"{name}={self.header[name]} is not one of the nodes")
            return self.header[name]
        is_start: cython.bint = name == "start"
        inner = vector[cython.char](self.nodes.size())
        for link in self.links:
            node: cython.int = link.target if is_start else link.source
            inner[node] = True
        found = [node for node in range(inner.size()) if not inner[node]]
        if len(found) != 1:
            raise KaldiPyError(f"{len(found)} nodes could be the {name}, and no {name}= says which")
        return found[0]


@cython.final
@cython.cclass
class _Builder:
    """Turns a `_Graph` into a lattice."""

    graph: _Graph
    lattice: Lattice
    frames_per_unit: cython.double
    lm_scale: cython.double
    acoustic_scale: cython.double
    pronunciation_scale: cython.double
    penalty: cython.double
    total_frames: cython.longlong

    def __init__(self, graph: _Graph, frame_shift: float, apply_scales: bool) -> None:
        self.graph, self.lattice = graph, Lattice()
        scales = graph.header if apply_scales else _NUMBERS
        self.lm_scale, self.acoustic_scale = scales["lmscale"], scales["acscale"]
        self.pronunciation_scale = scales["prscale"]
        self.penalty = _natural_penalty(scales)
        for node in graph.nodes:
            if frame_shift and not isnan(node.time):
                self.frames_per_unit = graph.header["tscale"] / frame_shift
                break

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def frame(self, node: cython.int) -> cython.int:
        if not self.frames_per_unit:
            return 0
        frame = self.graph.nodes[node].time * self.frames_per_unit
        if not 0 <= frame < _MAX_FRAMES:
            raise _bad_times(f"node {node} has no time, or an impossible one")
        return lround(frame)

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def add(self, link: Item, node: Item, frames: cython.int) -> cython.int:
        """The `node` supplies what the link leaves to it."""
        self.total_frames += frames
        if frames < 0:
            raise _bad_times(f"the link from node {link.source} to {link.target} goes back in time")
        if self.total_frames > _MAX_FRAMES:
            raise _bad_times(f"the links last over {_MAX_FRAMES:,} frames in all, the limit")
        word: cython.int = link.word if link.word >= 0 else max(node.word, 0)
        graph = link.language * self.lm_scale + link.pronunciation * self.pronunciation_scale
        graph += self.penalty * (word != 0)
        acoustic = (link.acoustic + node.acoustic) * self.acoustic_scale
        arc = Arc(word, link.target, 0 - graph, 0 - acoustic, self.total_frames - frames, frames)
        if arc.graph != INFINITY and arc.acoustic != INFINITY:
            self.lattice.add_arc(link.source, arc)
        return 0

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def add_outer(
        self, source: cython.int, target: cython.int, node: Item, frames: cython.int
    ) -> cython.int:
        return self.add(Item(True, source, target, -1, NAN, 0, 0, 0), node, frames)

    @cython.cfunc
    def build(self, words_start_at_nodes: cython.bint) -> Lattice:
        graph, lattice = self.graph, self.lattice
        start, end = graph.terminal("start"), graph.terminal("end")
        for _ in range(graph.nodes.size()):
            lattice.add_state()
        for link in graph.links:
            owner: cython.int = link.source if words_start_at_nodes else link.target
            self.add(link, graph.nodes[owner], self.frame(link.target) - self.frame(link.source))
        # No link carries the word of one terminal node, nor the time before the start.
        lattice.start = start
        first: Item = _UNDEFINED
        if not words_start_at_nodes:
            first = graph.nodes[start]
        elif graph.nodes[end].word > 0:
            self.add_outer(end, lattice.add_state(), graph.nodes[end], 0)
            end = lattice.num_states - 1
        if first.word > 0 or first.acoustic or self.frame(start):
            lattice.start = lattice.add_state()
            self.add_outer(lattice.start, start, first, self.frame(start))
        lattice.finals[end] = make_arc(0, -1, 0, 0)
        lattice.ids.assign(self.total_frames, cython.cast(cython.int, PLACEHOLDER_ID))
        lattice.finish()
        lattice.check_costs()
        if not lattice.marked_sorted:
            top_sort(lattice)
        return lattice


def _natural_penalty(header: dict[str, Any]) -> float:
    """`wdpenalty` is a logarithm to the same base as the scores."""
    return header["wdpenalty"] * (1 if header["base"] in (0, 1) else log(header["base"]))


def header_weighting(header: dict[str, Any], scales_applied: bool) -> Weighting:
    """The weighting that ranks paths as the header does."""
    lm_scale, acoustic_scale = header["lmscale"], header["acscale"]
    if scales_applied:
        return Weighting(1)
    if min(lm_scale, acoustic_scale) <= 0:
        return Weighting()
    return Weighting(lm_scale / acoustic_scale, 0 - _natural_penalty(header) / lm_scale)


def _bad_times(cause: str) -> KaldiPyError:
    return KaldiPyError(f"{cause}; a frame shift of 0 ignores the times")


def read_slf(
    source: Source, words: WordIds, frame_shift: float = 0.01, apply_scales: bool = False
) -> Iterator[tuple[dict[str, Any], Lattice]]:
    """Each lattice in a file, after its header: `utterance`, `timed`, `lmscale` and the like.

    Times become placeholder transition-ids, unless `frame_shift` is 0. Closes the source.
    """
    if not 0 <= frame_shift < 1:
        raise KaldiPyError(f"the frame shift is in seconds, so it cannot be {frame_shift:g}")
    text = read_text(source)
    fields: Fields = Fields(text)
    # To HTK a node is where its word ends; PocketSphinx means where it starts.
    words_start_at_nodes = text.startswith(b"# Lattice generated by PocketSphinx")
    try:
        while True:
            graph: _Graph = _Graph(fields, words)
            builder: _Builder = _Builder(graph, frame_shift, apply_scales)
            graph.header["timed"] = builder.frames_per_unit > 0
            yield graph.header, builder.build(words_start_at_nodes)
            if not fields.next_line():
                return
    except KaldiPyError as error:
        raise error.within(source.name) from None
