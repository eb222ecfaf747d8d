"""Alignment as NIST's sclite does it: its costs and ties, and alternatives on both sides."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.metrics.sclite import Node
from cython.cimports.kaldi_py.native.stopping import check_stop
from cython.cimports.kaldi_py.text.timed_word import TimedWord
from cython.cimports.libc.math import NAN, log, sqrt
from cython.cimports.libc.string import memcmp, memcpy
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError
from kaldi_py.text.segments import NO_WORD, Alternatives

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from kaldi_py.text.segments import Item

# Some 150,000 words a side, or 15 hours of speech in one segment.
MAX_CELLS = 25_000_000_000
MAX_CELLS_HELD = 250_000_000
BLOCK_CELLS = cython.declare(cython.int, 2_000_000)

# Sums are float32, as sclite's are: their rounding decides ties.
SUBSTITUTION_COST = cython.declare(cython.float, 4)
GAP_COST, OPTIONAL_GAP_COST, NO_WORD_COST = 3, 2, 0.001
# Without a floor, one wrong word of confidence 1 would cost infinitely much.
LOWEST_CONFIDENCE = cython.declare(cython.double, 0.0000001)
HIGHEST_CONFIDENCE = cython.declare(cython.double, 0.9999999)
# In place of a node's word: the start, and the meeting of two branches.
START = cython.declare(cython.int, -1)
JOIN = cython.declare(cython.int, -2)


@cython.final
@cython.cclass
class Unit:
    """A word or character as sclite sees it.

    `text` is what reports show, and `core` is what is compared: the text without the parentheses
    of an optional word. `tags` holds what followed it after semicolons.
    """

    def __init__(
        self,
        text: bytes,
        is_optional: bool = False,
        is_fragment: bool = False,
        tags: tuple[bytes, ...] = (),
    ) -> None:
        self.text, self.tags, self.is_optional = text, tags, is_optional
        self.core = text[1 : len(text) - 1] if is_optional else text
        gap = NO_WORD_COST if text == NO_WORD else OPTIONAL_GAP_COST if is_optional else GAP_COST
        self.node = Node(START, 0, 0, gap, is_fragment, self.core, len(self.core))


# Stands on the side of a step that has no word.
GAP = Unit(b"")


@cython.final
@cython.cclass
class Tally:
    """Counts of steps. `log_likelihood` is that of the words' correctness, by their confidences."""

    correct = cython.declare(cython.Py_ssize_t, visibility="readonly")
    substitutions = cython.declare(cython.Py_ssize_t, visibility="readonly")
    deletions = cython.declare(cython.Py_ssize_t, visibility="readonly")
    insertions = cython.declare(cython.Py_ssize_t, visibility="readonly")
    sentences = cython.declare(cython.Py_ssize_t, visibility="readonly")
    wrong_sentences = cython.declare(cython.Py_ssize_t, visibility="readonly")
    log_likelihood = cython.declare(cython.double, visibility="readonly")

    def __init__(self, parts: Iterable[Tally] = ()) -> None:
        part: Tally
        for part in parts:
            self.correct += part.correct
            self.substitutions += part.substitutions
            self.deletions += part.deletions
            self.insertions += part.insertions
            self.sentences += part.sentences
            self.wrong_sentences += part.wrong_sentences
            self.log_likelihood += part.log_likelihood

    @property
    def words(self) -> int:
        return self.correct + self.substitutions + self.deletions

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def cross_entropy(self) -> float:
        """The normalised cross entropy, which is NaN if the words are all right or all wrong."""
        right: cython.double = self.correct
        wrong: cython.double = self.substitutions + self.insertions
        if not (right and wrong):
            return NAN
        share = right / (right + wrong)
        return 1 - self.log_likelihood / (right * log(share) + wrong * log(1 - share))


@cython.final
@cython.cclass
class Steps:
    """One segment's alignment, as lists with an entry for each step.

    `letters` has C, S, D or I. An optional word that nothing matches is correct, against `GAP`.
    `sources` holds the hypothesis's own items, with their times, and None at a gap.
    """

    def __init__(
        self, letters: bytes, reference: list[Unit], hypothesis: list[Unit], sources: list[object]
    ) -> None:
        self.letters, self.reference, self.hypothesis = letters, reference, hypothesis
        self.sources = sources

    def tally(self, has_confidences: cython.bint = False) -> Tally:
        """Count the steps. As in sclite, a confidence is a float32, and 0 where there is none."""
        tally: Tally = Tally.__new__(Tally)
        for index in range(len(self.letters)):
            letter: cython.char = self.letters[index]
            tally.correct += letter == ord("C")
            tally.substitutions += letter == ord("S")
            tally.deletions += letter == ord("D")
            tally.insertions += letter == ord("I")
            if has_confidences and (source := self.sources[index]) is not None:
                given: cython.float = 0
                if type(source) is TimedWord:
                    given = cython.cast(TimedWord, source).confidence or 0
                chance: cython.double = min(max(LOWEST_CONFIDENCE, given), HIGHEST_CONFIDENCE)
                tally.log_likelihood += log(chance if letter == ord("C") else 1 - chance)
        tally.sentences, tally.wrong_sentences = 1, tally.correct < len(self.letters)
        return tally

    def list_errors(self, lists: dict[int, list[tuple[bytes, bytes]]]) -> None:
        """Add the two words of each wrong step to the list for its letter."""
        for index in range(len(self.letters)):
            if self.letters[index] != ord("C"):
                said: Unit = self.reference[index]
                heard: Unit = self.hypothesis[index]
                lists[self.letters[index]].append((said.text, heard.text))

    def compared_words(self) -> tuple[list[bytes], list[bytes]]:
        """Return both sides' words without gaps, spelled alike wherever a step is correct."""
        said, heard = [], []
        for index in range(len(self.letters)):
            letter: cython.char = self.letters[index]
            left: Unit = self.reference[index]
            right: Unit = self.hypothesis[index]
            if letter == ord("C"):
                left = right = right if left is GAP else left
            if letter != ord("I"):
                said.append(left.core or left.text)
            if letter != ord("D"):
                heard.append(right.core or right.text)
        return said, heard


@cython.final
@cython.cclass
class _Graph:
    """A node for each word of any branch. No later node leads back past one of the `cuts`."""

    nodes: vector[Node]
    cuts: vector[cython.int]
    units: list[Unit]
    sources: list[object]

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def add(self, node: Node, unit: Unit, source: object) -> cython.int:
        self.nodes.push_back(node)
        self.units.append(unit)
        self.sources.append(source)
        return self.nodes.size() - 1


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _completes(fragment: cython.pointer[Node], word: cython.pointer[Node]) -> cython.int:
    """Return 1 or 0 for whether the word has the fragment's letters, or -1 for no fragment."""
    length = fragment.length - 1
    if length < 1 or (fragment.text[0] != ord("-") and fragment.text[length] != ord("-")):
        return -1
    if word.length < length:
        return 0
    if fragment.text[0] == ord("-"):
        return memcmp(fragment.text + 1, word.text + word.length - length, length) == 0
    return memcmp(fragment.text, word.text, length) == 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _pair_cost(said: cython.pointer[Node], heard: cython.pointer[Node]) -> cython.float:
    same: cython.int = -1
    if said.is_fragment | heard.is_fragment:
        same = _completes(said, heard)
        if same < 0:
            same = _completes(heard, said)
    if same < 0:
        same = said.word == heard.word and said.gap_cost > 1
    return SUBSTITUTION_COST * (1 - same)


@cython.final
@cython.cclass
class ScliteAligner:
    """Aligns the words of segments. `read` turns a spelling into a `Unit`, once for each.

    The table of costs has a row for each node of the reference and a column for each of the
    hypothesis. A long segment keeps only the first row of each block of rows, and fills the
    blocks again on the way back, so that memory grows as the length to the power of 1.5.
    """

    read: object
    units: dict[bytes, Unit]
    numbers: dict[bytes, int]
    rows: _Graph
    columns: _Graph
    costs: vector[cython.float]
    first_row: cython.int
    width: cython.Py_ssize_t

    def __init__(self, read: Callable[[bytes], Unit]) -> None:
        self.read, self.units, self.numbers = read, {}, {}
        self.rows, self.columns = _Graph(), _Graph()

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def extend(self, graph: _Graph, item: object, last: cython.int) -> cython.int:
        """Add an item after node `last`, and return the node at which it ends."""
        if type(item) is Alternatives:
            joined: cython.int = -1
            for branch in item.branches:
                end: cython.int = last
                for inner in branch:
                    end = self.extend(graph, inner, end)
                if joined >= 0:
                    end = graph.add(Node(JOIN, joined, end, 0, False, b"", 0), GAP, None)
                joined = end
            return max(joined, last)
        spelling = cython.cast(TimedWord, item).text if type(item) is TimedWord else item
        unit: Unit = self.units.get(spelling)  # type: ignore[assignment, arg-type]
        if unit is None:
            unit = self.units[spelling] = self.read(spelling)
            unit.node.word = self.numbers.setdefault(unit.core, len(self.numbers))
        node: Node = unit.node
        node.previous = last
        return graph.add(node, unit, item)

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def load(self, graph: _Graph, items: list) -> cython.int:
        graph.nodes.clear()
        graph.cuts.clear()
        graph.units, graph.sources = [], []
        last = graph.add(Node(START, 0, 0, 0, False, b"", 0), GAP, None)
        for item in items:
            last = self.extend(graph, item, last)
            graph.cuts.push_back(last)
        return last

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def row(self, index: cython.int) -> cython.p_float:
        return self.costs.data() + (index - self.first_row) * self.width

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def fill(
        self, first_row: cython.int, last_row: cython.int, top: cython.p_float, count: cython.int
    ) -> cython.int:
        """Fill `count` columns of a block of rows, of which the first is given as `top`."""
        check_stop()
        self.first_row, self.width = first_row, count
        self.costs.resize((last_row - first_row + 1) * self.width)
        memcpy(self.costs.data(), top, count * cython.sizeof(cython.float))
        columns = self.columns.nodes.data()
        for index in range(first_row + 1, last_row + 1):
            said: Node = self.rows.nodes[index]
            cells, above = self.row(index), self.row(said.previous)
            if said.word == JOIN:
                other = self.row(said.other)
                for column in range(count):
                    cells[column] = min(above[column], other[column])
                continue
            left: cython.float = above[0] + said.gap_cost
            cells[0] = left
            for column in range(1, count):
                heard = columns + column
                if heard.word == JOIN:
                    left = min(cells[heard.previous], cells[heard.other])
                else:
                    if heard.previous != column - 1:
                        left = cells[heard.previous]
                    paired = above[heard.previous] + _pair_cost(cython.address(said), heard)
                    left = min(left + heard.gap_cost, min(paired, above[column] + said.gap_cost))
                cells[column] = left
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def last_step(self, row: cython.int, column: cython.int) -> cython.char:
        """Choose the step into a cell: at a tie a pair, else an insertion, else a deletion."""
        if not (row and column):
            return ord("D") if row else ord("I")
        said, heard = self.rows.nodes.data() + row, self.columns.nodes.data() + column
        pair_cost = _pair_cost(said, heard)
        paired: cython.float = self.row(said.previous)[heard.previous] + pair_cost
        deleted: cython.float = self.row(said.previous)[column] + said.gap_cost
        inserted: cython.float = self.row(row)[heard.previous] + heard.gap_cost
        if paired <= deleted and paired <= inserted:
            return ord("S") if pair_cost else ord("C")
        return ord("D") if deleted < inserted else ord("I")

    @cython.cfunc
    def block_starts(self, width: cython.Py_ssize_t) -> vector[cython.int]:
        """Return the first row of each block, and then the last row of all."""
        height = self.rows.nodes.size()
        wanted = max(BLOCK_CELLS // width, cython.cast(cython.int, sqrt(height)))
        starts = vector[cython.int]()
        starts.push_back(0)
        tallest: cython.Py_ssize_t = 0
        for cut in self.rows.cuts:
            if cut - starts.back() >= wanted or cut == self.rows.cuts.back():
                tallest = max(tallest, cut - starts.back())
                starts.push_back(cut)
        if height * width > MAX_CELLS or tallest * width > MAX_CELLS_HELD:
            raise KaldiPyError(
                f"{height - 1} words against {width - 1} are too many for one segment "
                "(the limit is about 150,000 a side); cut it into several"
            )
        if starts.size() == 1:
            starts.push_back(0)
        return starts

    def align(self, reference: list[Item], hypothesis: list[Item]) -> Steps:
        row: cython.int = self.load(self.rows, reference)
        column: cython.int = self.load(self.columns, hypothesis)
        width: cython.Py_ssize_t = column + 1
        starts = self.block_starts(width)
        blocks: cython.int = starts.size() - 1
        tops = vector[cython.float]()
        tops.resize(blocks * width)
        columns = self.columns.nodes.data()
        for place in range(1, width):
            before = tops[columns[place].previous]
            if columns[place].word == JOIN:
                tops[place] = min(before, tops[columns[place].other])
            else:
                tops[place] = before + columns[place].gap_cost
        for block in range(1, blocks):
            top = tops.data() + block * width
            self.fill(starts[block - 1], starts[block], top - width, width)
            memcpy(top, self.row(starts[block]), width * cython.sizeof(cython.float))

        letters = vector[cython.char]()
        said: list[Unit] = []
        heard: list[Unit] = []
        sources: list[object] = []
        for block in range(blocks - 1, -1, -1):
            self.fill(starts[block], row, tops.data() + block * width, column + 1)
            while row > starts[block] or (column and not block):
                above, left = self.rows.nodes.data() + row, columns + column
                if above.word == JOIN:
                    later = self.row(above.other)[column] < self.row(above.previous)[column]
                    row = above.other if later else above.previous
                    continue
                if left.word == JOIN:
                    later = self.row(row)[left.other] < self.row(row)[left.previous]
                    column = left.other if later else left.previous
                    continue
                letter = self.last_step(row, column)
                in_reference, in_hypothesis = letter != ord("I"), letter != ord("D")
                lone = left if in_hypothesis else above
                paired = in_reference and in_hypothesis
                if paired or lone.gap_cost > 1:
                    letters.push_back(letter if paired or lone.gap_cost > 2 else ord("C"))
                    said.append(self.rows.units[row if in_reference else 0])
                    heard.append(self.columns.units[column if in_hypothesis else 0])
                    sources.append(self.columns.sources[column if in_hypothesis else 0])
                row = above.previous if in_reference else row
                column = left.previous if in_hypothesis else column
        said.reverse()
        heard.reverse()
        sources.reverse()
        text: bytes = letters.data()[: letters.size()] if letters.size() else b""
        return Steps(text[::-1], said, heard, sources)
