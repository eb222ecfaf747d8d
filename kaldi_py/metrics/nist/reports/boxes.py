"""The boxed tables of sclite's summaries."""

from __future__ import annotations

from itertools import zip_longest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

PAGE_WIDTH = 80
_NOT_A_NUMBER = -(2**31)


def rounded(number: float, digits: int = 0) -> float:
    """Round a half away from zero. NaN gives the lowest 32-bit integer, as it does in sclite."""
    scale = 10.0**digits
    scaled = number * scale + (0.5 if number > 0 else -0.5)
    return (int(scaled) if abs(scaled) < 2**31 else _NOT_A_NUMBER) / scale


def centred(text: bytes, width: int) -> bytes:
    return (b" " * ((width - len(text)) // 2) + text).ljust(width)


class _Layout:
    """The columns of a kind of row, from a string such as `l|cc=ra`.

    A letter is a column, set left, centre or right; `a` adds its column to the one before. After
    it may come `|` for a line, or `=` for two.
    """

    def __init__(self, shape: str, number: int) -> None:
        self.number = number
        self.alignments: list[str] = []
        self.gaps: list[str] = []
        for letter in shape:
            if letter in "|=":
                self.gaps[-1] = letter
            else:
                self.alignments.append(letter)
                self.gaps.append(" ")
        self.count = len(self.alignments)
        self.starts = starts = [n for n, letter in enumerate(self.alignments) if letter != "a"]
        self.spans = list(map(range, starts, [*starts[1:], self.count], strict=True))


class _Row:
    def __init__(self, layout: _Layout, cells: list[bytes], above: str, below: str) -> None:
        self.layout = layout
        self.cells = cells
        self.above, self.below = above, below
        self.is_one_line = b"//" not in b" ".join(cells)


class Page:
    """What the tables of one run have in common.

    In sclite a table inherits the cells and column lines of the one before it wherever it sets
    none, which changes its widths and crossings. It is centred once a summary has been.
    """

    def __init__(self) -> None:
        self.is_centred = False
        self.cells: dict[int, dict[int, bytes]] = {}
        self.gaps: dict[tuple[int, int], str] = {}


def _lines(cell: bytes) -> list[bytes]:
    return cell.removesuffix(b"//").split(b"//")


def _width(cell: bytes) -> int:
    return max(map(len, _lines(cell))) if b"//" in cell else len(cell)


class Box:
    """A table with `margin` spaces on each side of each cell. `//` in a cell breaks the line."""

    def __init__(self, page: Page, margin: int) -> None:
        self._page = page
        self._margin = margin
        self._layouts: dict[str, _Layout] = {}
        self._rows: list[_Row] = []

    def add(self, shape: str, cells: list[bytes], above: str = "", below: str = "") -> None:
        """Add a row. `above` and `below` are the characters of the rules that go with it."""
        if shape not in self._layouts:
            layout = self._layouts[shape] = _Layout(shape, len(self._layouts))
            self._page.gaps.update(((layout.number, n), gap) for n, gap in enumerate(layout.gaps))
        layout = self._layouts[shape]
        cells = (cells + [b""] * layout.count)[: len(layout.spans)]
        self._page.cells.setdefault(len(self._rows), {}).update(
            zip(layout.starts, cells, strict=True)
        )
        self._rows.append(_Row(layout, cells, above, below))

    def _column_widths(self) -> dict[int, list[int]]:
        """Rows with the same number of columns share their widths."""
        widths = {layout.count: [0] * layout.count for layout in self._layouts.values()}
        for index, row in enumerate(self._rows):
            columns = widths[row.layout.count]
            if row.is_one_line and len(row.cells) == len(columns):
                columns[:] = map(max, columns, map(len, row.cells), strict=True)
                continue
            for span in row.layout.spans:
                width = _width(self._page.cells[index].get(span[-1], b""))
                columns[span[-1]] = max(columns[span[-1]], width)
        for row in (row for row in self._rows if len(row.cells) < row.layout.count):
            columns = widths[row.layout.count]
            for span, cell in zip(row.layout.spans, row.cells, strict=True):
                if len(span) > 1 and (lack := _width(cell) - self._room(columns, span)) > 0:
                    for column in span:
                        share = lack if column == span[-1] else int(rounded(lack / len(span)))
                        columns[column] += share
                        lack -= share
        return widths

    def _room(self, columns: list[int], span: range) -> int:
        return sum(columns[span.start : span.stop]) + (len(span) - 1) * (2 * self._margin + 1)

    def _least_width(self, layout: _Layout, columns: list[int]) -> int:
        whole = self._room(columns, range(layout.count)) + 2 * self._margin
        return whole + 2 + layout.gaps.count("=")

    def _sizes(self, layout: _Layout, columns: list[int], spare: int) -> list[tuple[int, int]]:
        """Return each cell's room for text and its whole width, with `spare` shared out."""
        sizes, given = [], 0
        for span in layout.spans:
            extra = int(rounded(spare / layout.count * span.stop)) - given
            given += extra
            room = self._room(columns, span)
            sizes.append((room, room + 2 * self._margin + extra))
        return sizes

    def _rule(self, mark: str, layout: _Layout, sizes: list[tuple[int, int]], before: int) -> bytes:
        """Draw a rule, crossed where the column lines of layout `before` meet those below."""
        line = "|"
        for span, (_, size) in zip(layout.spans, sizes, strict=True):
            gap = layout.gaps[span[-1]]
            crossing = mark
            if gap != " " and mark == " ":
                crossing = "|"
            elif gap != " " and mark == "-" and self._page.gaps.get((before, span[-1]), " ") != " ":
                crossing = "+"
            line += mark * size + crossing * (2 if gap == "=" else 1)
        return line[:-1].encode() + b"|"

    def _template(
        self, layout: _Layout, sizes: list[tuple[int, int]], lengths: tuple[int, ...]
    ) -> bytes:
        """Lay out a line of cells of these lengths, with `%b` for each."""
        line = b"|"
        for span, length, (room, size) in zip(layout.spans, lengths, sizes, strict=True):
            place = _PLACES[layout.alignments[span[0]]]
            cell = centred(place(b"x" * length, room), size)
            line += cell.replace(b"x" * length, b"%b", 1) + _GAPS[layout.gaps[span[-1]]]
        return line[:-1] + b"|"

    def drawn(self) -> bytes:
        widths = self._column_widths()
        least = {
            each: self._least_width(each, widths[each.count]) for each in self._layouts.values()
        }
        width = max(least.values())
        sizes = {each: self._sizes(each, widths[each.count], width - least[each]) for each in least}
        lines = [b",%b." % (b"-" * (width - 2))]
        before = -1
        # Most rows of a table are laid out alike.
        rules: dict[tuple[str, _Layout, int], list[bytes]] = {}
        templates: dict[tuple[_Layout, tuple[int, ...]], bytes] = {}
        for row in self._rows:
            layout = row.layout
            for marks in (row.above, row.below):
                if (marks, layout, before) not in rules:
                    drawn = [self._rule(mark, layout, sizes[layout], before) for mark in marks]
                    rules[marks, layout, before] = drawn
            lines += rules[row.above, layout, before]
            parts = () if row.is_one_line else zip_longest(*map(_lines, row.cells), fillvalue=b"")
            for cells in parts or [tuple(row.cells)]:
                lengths = tuple(map(len, cells))
                if (layout, lengths) not in templates:
                    templates[layout, lengths] = self._template(layout, sizes[layout], lengths)
                lines.append(templates[layout, lengths] % cells)
            lines += rules[row.below, layout, before]
            before = layout.number
        lines.append(b"`%b'" % (b"-" * (width - 2)))
        indent = b" " * ((PAGE_WIDTH - width) // 2 if self._page.is_centred else 0)
        return b"".join([indent + line + b"\n" for line in lines])


_GAPS = {" ": b" ", "|": b"|", "=": b"||"}
_PLACES: dict[str, Callable[[bytes, int], bytes]] = {
    "l": bytes.ljust,
    "c": centred,
    "r": bytes.rjust,
}
