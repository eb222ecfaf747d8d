"""The boxed tables of sclite's summaries."""

from __future__ import annotations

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
        starts = [n for n, letter in enumerate(self.alignments) if letter != "a"]
        self.spans = list(map(range, starts, [*starts[1:], self.count]))


class _Row:
    def __init__(self, layout: _Layout, cells: list[bytes], above: str, below: str) -> None:
        self.layout = layout
        self.cells = cells
        self.above, self.below = above, below


class Page:
    """What the tables of one run have in common.

    In sclite a table inherits the cells and column lines of the one before it wherever it sets
    none, which changes its widths and crossings. It is centred once a summary has been.
    """

    def __init__(self) -> None:
        self.is_centred = False
        self.cells: dict[tuple[int, int], bytes] = {}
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
        for span, cell in zip(layout.spans, cells, strict=True):
            self._page.cells[len(self._rows), span[0]] = cell
        self._rows.append(_Row(layout, cells, above, below))

    def _column_widths(self) -> dict[int, list[int]]:
        """Rows with the same number of columns share their widths."""
        widths = {layout.count: [0] * layout.count for layout in self._layouts.values()}
        for index, row in enumerate(self._rows):
            columns = widths[row.layout.count]
            for span in row.layout.spans:
                width = _width(self._page.cells.get((index, span[-1]), b""))
                if width > columns[span[-1]]:
                    columns[span[-1]] = width
        for row in self._rows:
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

    def _text_lines(self, row: _Row, sizes: list[tuple[int, int]]) -> list[bytes]:
        pieces = list(map(_lines, row.cells))
        lines = []
        for index in range(max(map(len, pieces))):
            line = b"|"
            for span, piece, (room, size) in zip(row.layout.spans, pieces, sizes, strict=True):
                text = piece[index] if index < len(piece) else b""
                place = _PLACES[row.layout.alignments[span[0]]]
                line += centred(place(text, room), size) + _GAPS[row.layout.gaps[span[-1]]]
            lines.append(line[:-1] + b"|")
        return lines

    def drawn(self) -> bytes:
        widths = self._column_widths()
        least = {
            each: self._least_width(each, widths[each.count]) for each in self._layouts.values()
        }
        width = max(least.values())
        sizes = {each: self._sizes(each, widths[each.count], width - least[each]) for each in least}
        lines = [b",%b." % (b"-" * (width - 2))]
        before = -1
        for row in self._rows:
            layout = row.layout
            lines += [self._rule(mark, layout, sizes[layout], before) for mark in row.above]
            lines += self._text_lines(row, sizes[layout])
            lines += [self._rule(mark, layout, sizes[layout], before) for mark in row.below]
            before = layout.number
        lines.append(b"`%b'" % (b"-" * (width - 2)))
        indent = b" " * ((PAGE_WIDTH - width) // 2 if self._page.is_centred else 0)
        return b"".join([indent + line + b"\n" for line in lines])


_GAPS = {" ": b" ", "|": b"|", "=": b"||"}
_PLACES = {"l": bytes.ljust, "c": centred, "r": bytes.rjust}
