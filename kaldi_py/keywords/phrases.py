"""Lists of names and keywords, and the units in which they are matched against words.

A unit is a word without its case, or one character of a script that has no spaces. So a phrase
matches whole words, but in Chinese any run of characters, wherever the lexicon cuts it. An
underscore counts as a space, since lexicons join the words of a name with it.
"""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.lang.symbols import SymbolTable
from kaldi_py.table.inputs import open_file, open_input
from kaldi_py.table.text import is_utf8, read_text

Units = tuple[str, ...]
PhraseSource = str | os.PathLike[str] | Iterable[str] | Mapping[str, str] | Mapping[str, float]

MAX_UNITS = 200
MAX_BONUS = 1e6
_NAMED = 20
_KALDI_ID = re.compile(r"KW[-_]?\d[\w-]*", re.IGNORECASE)
_FIRST_FIELD = re.compile(r'"?([^\s,;"]*)"?[\s,;]*(.*)', re.DOTALL)
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
# A comma or a colon between digits is no separator, as in "1,000" and "3:16".
_BONUS = re.compile(
    rf"(?P<text>.*?[^\s,;:])(?P<gap>\s*;\s*|(?:\s+|(?<!\d))[,:]\s*|[,:]\s+|\s+)"
    rf'(?P<quote>"?)(?P<number>{_NUMBER}|[-+]?\d+,\d+)(?P=quote)'
)
_MAX_LINE_LENGTH = 10 * MAX_UNITS


class Phrase(NamedTuple):
    """One line of a list.

    `id` is the line's own, or else its text with `_` for spaces. `bonus` is None unless the line
    gives one. `in_vocabulary` says whether any sequence of the recogniser's words holds it.
    """

    id: str
    text: str
    units: Units
    bonus: float | None
    in_vocabulary: bool


class _Line(NamedTuple):
    place: str
    text: str
    id: str = ""
    bonus: float | None = None


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKC", text).casefold()
    # Folding leaves the dot of a Turkish İ, and pasted text brings invisible characters.
    for typed, plain in (("’", "'"), ("i\u0307", "i"), ("\u200b", ""), ("\ufeff", "")):
        text = text.replace(typed, plain)
    return text


def units_of(text: str) -> Units:
    """The units of a word or of a phrase."""
    text = _folded(text).replace("_", " ")
    if text.isascii():
        return tuple(text.split())
    from kaldi_py.text.units import split_units

    return tuple(split_units(text, "mixed"))


def decoded(text: bytes, encoding: str | None) -> str:
    """With no encoding, bytes that are not UTF-8 stand for themselves."""
    return text.decode(encoding or "utf-8", "surrogateescape")


class _Lexicon:
    """Tells which phrases the words of a symbol table can hold."""

    def __init__(self, symbols: SymbolTable, encoding: str | None) -> None:
        spellings = _folded(decoded(b"\n".join(symbols.text.split()[::2]), encoding))
        self.words = set(spellings.split("\n"))
        self._has_compounds = "_" in spellings or not spellings.isascii()

    def _compounds(self, lacking: set[str]) -> Iterator[Units]:
        """The units of each word that has one of these within it."""
        letters = {unit[0] for unit in lacking}
        for word in self.words if letters and self._has_compounds else ():
            if ("_" in word or not word.isascii()) and not letters.isdisjoint(word):
                if len(units := units_of(word)) <= MAX_UNITS and not lacking.isdisjoint(units):
                    yield units

    def holds(self, phrases: list[Units]) -> list[bool]:
        """A unit that is no word must lie in one, which may reach past an end of the phrase."""
        lacking = {unit for units in phrases for unit in units} - self.words
        # By whether it starts and whether it ends its word, each run of a word's units.
        runs = {
            (first == 0, end == len(units), units[first:end])
            for units in self._compounds(lacking)
            for first in range(len(units))
            for end in range(first + 1, len(units) + 1)
            if not lacking.isdisjoint(units[first:end])
        }

        def is_covered(units: Units) -> bool:
            cuts = [0]
            for end in range(1, len(units) + 1):
                if (cuts[-1] == end - 1 and units[end - 1] not in lacking) or any(
                    (starts, ends, units[cut:end]) in runs
                    for cut in cuts
                    for starts in {True, cut > 0}
                    for ends in {True, end < len(units)}
                ):
                    cuts.append(end)
            return cuts[-1] == len(units)

        return [lacking.isdisjoint(units) or is_covered(units) for units in phrases]


def _kwlist_lines(content: bytes, path: str) -> list[_Line]:
    """The keywords of NIST's XML form, which Kaldi's Babel recipes start from."""
    from xml.etree import ElementTree

    try:
        entries = ElementTree.fromstring(content.lstrip()).iter("kw")
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise KaldiPyError(f"{path} is not a kwlist in XML: {error}") from None
    return [
        _Line(
            f"{path}: keyword {n}", kw.findtext("kwtext", ""), "_".join(kw.get("kwid", "").split())
        )
        for n, kw in enumerate(entries, 1)
    ]


def _read_lines(path: str, symbols: SymbolTable, encoding: str | None) -> list[_Line]:
    content = read_text(open_input(path) if path == "-" else open_file(path))
    if content.lstrip().startswith((b"<kwlist", b"<?xml")):
        return _kwlist_lines(content, path)
    if is_utf8(content):
        if not encoding and not content.isascii() and not is_utf8(symbols.text):
            raise KaldiPyError(
                f"{path} is UTF-8 but {symbols.name} is not; "
                f"name its encoding, as in {option('encoding', 'gbk')}"
            )
        encoding = None
    elif is_utf8(symbols.text) and not encoding:
        raise KaldiPyError(f"{path} is not UTF-8, as {symbols.name} is; save it as UTF-8")
    lines = decoded(content, encoding).replace("\ufeff", "").split("\n")
    return [_Line(f"{path}: line {number}", text) for number, text in enumerate(lines, 1)]


def _with_ids(lines: list[_Line], lexicon: _Lexicon) -> list[_Line]:
    """A first field is an id if it looks like KW-0001, or if all lines are numbered one way."""
    if not re.search(r"\d", "".join([line.text for line in lines])):
        return lines
    rows = [_FIRST_FIELD.split(line.text)[1:3] for line in lines]
    stems = {row[0].rstrip("0123456789") for row in rows}
    numbered = len(stems) == 1 < len(rows) == len({row[0] for row in rows}) and all(
        row[1] and row[0][-1:].isdigit() and _folded(row[0]) not in lexicon.words for row in rows
    )
    return [
        line._replace(id=row[0], text=row[1]) if numbered or _KALDI_ID.fullmatch(row[0]) else line
        for line, row in zip(lines, rows, strict=True)
    ]


def _with_bonus(line: _Line, lexicon: _Lexicon) -> _Line:
    """After a mere space, a number that the lexicon has as a word is part of the phrase."""
    if not line.text.rstrip('"')[-1:].isdigit():
        return line
    match = _BONUS.fullmatch(unicodedata.normalize("NFKC", line.text))
    if not match:
        return line
    number, is_spaced = match["number"], not match["gap"].strip(" ")
    if is_spaced and number in lexicon.words:
        return line
    if "," in number and (is_spaced or "," in match["gap"]) and not match["quote"]:
        raise KaldiPyError(
            f"{line.place}: {number} may or may not be the bonus; put a tab before that"
        )
    return line._replace(text=match["text"].strip('"'), bonus=float(number.replace(",", ".")))


def _parsed_lines(
    source: PhraseSource,
    symbols: SymbolTable,
    lexicon: _Lexicon,
    bonuses: bool,
    encoding: str | None,
) -> list[_Line]:
    if isinstance(source, Mapping):
        entries = [(f"the entry '{printable(key)}'", key, value) for key, value in source.items()]
        if bonuses:
            return [_Line(place, text, bonus=float(bonus)) for place, text, bonus in entries]
        return [_Line(place, str(text), "_".join(key.split())) for place, key, text in entries]
    if isinstance(source, (str, os.PathLike)):
        lines = _read_lines(os.fspath(source), symbols, encoding)
    else:
        lines = [_Line(f"item {number}", text) for number, text in enumerate(source, 1)]
    if any(line.id for line in lines):
        return lines
    # Spreadsheets pad their rows with separators.
    lines = [
        line if text == line.text else _Line(line.place, text)
        for line in lines
        if (text := line.text.strip().rstrip(",;\t "))
    ]
    if long := next((line for line in lines if len(line.text) > _MAX_LINE_LENGTH), None):
        raise KaldiPyError(f"{long.place}: a phrase has 1 to {MAX_UNITS} words or characters")
    lines = _with_ids(lines, lexicon)
    return [_with_bonus(line, lexicon) for line in lines] if bonuses else lines


def _spelled(lines: list[_Line], lexicon: _Lexicon) -> list[tuple[Units, bool]]:
    """Each line's units, and whether the lexicon holds them. Punctuation counts if it does."""
    spellings = [units_of(line.text) for line in lines]
    for line, units in zip(lines, spellings, strict=True):
        if not 0 < len(units) <= MAX_UNITS:
            raise KaldiPyError(f"{line.place}: a phrase has 1 to {MAX_UNITS} words or characters")
    held = lexicon.holds(spellings)
    marked = [n for n, units in enumerate(spellings) if not (held[n] or "".join(units).isalnum())]
    if marked:
        from kaldi_py.text.units import without_punctuation

        words = (map(without_punctuation, lines[place].text.split()) for place in marked)
        bare = [units_of(" ".join(each)) for each in words]
        for place, units, is_held in zip(marked, bare, lexicon.holds(bare), strict=True):
            if units and is_held:
                spellings[place], held[place] = units, True
    return list(zip(spellings, held, strict=True))


def read_phrases(
    source: PhraseSource, symbols: SymbolTable, bonuses: bool = False, encoding: str | None = None
) -> list[Phrase]:
    """The distinct phrases of a file or a list of lines, or of a mapping from id to text.

    With `bonuses`, a line may end in a number, and a mapping is from text to that number.
    `encoding` is that of `symbols`, and of a file that is not UTF-8.
    """
    try:
        lexicon = _Lexicon(symbols, encoding)
    except LookupError, UnicodeError:
        raise KaldiPyError(f"{symbols.name} cannot be read as {encoding}") from None
    lines = _parsed_lines(source, symbols, lexicon, bonuses, encoding)
    if not lines:
        name = os.fspath(source) if isinstance(source, (str, os.PathLike)) else "the list"
        raise KaldiPyError(f"{name} is empty; it needs a word or phrase on each line")
    phrases: dict[str | Units, Phrase] = {}
    for line, (units, held) in zip(lines, _spelled(lines, lexicon), strict=True):
        if line.bonus is not None and not abs(line.bonus) <= MAX_BONUS:
            raise KaldiPyError(f"{line.place}: a bonus lies within ±{MAX_BONUS:,.0f}")
        words = line.text.split()
        phrase = Phrase(line.id or "_".join(words), " ".join(words), units, line.bonus, held)
        earlier = phrases.setdefault(units if bonuses or not line.id else line.id, phrase)
        if earlier.units != units:
            raise KaldiPyError(f"{line.place}: the id {printable(line.id)} has a second phrase")
        if earlier.bonus != line.bonus:
            raise KaldiPyError(f"{line.place}: '{printable(phrase.text)}' has a second bonus")
    return list(phrases.values())


def outside_vocabulary(phrases: Sequence[Phrase]) -> list[str]:
    return [phrase.text for phrase in phrases if not phrase.in_vocabulary]


def name_some(texts: Sequence[str], listed_in: str = "") -> str:
    """The first of many phrases, and where to find them all."""
    rest = f"; and {len(texts) - _NAMED} more{listed_in and f', listed in {listed_in}'}"
    return "; ".join(map(printable, texts[:_NAMED])) + rest * (len(texts) > _NAMED)


def describe_outside(texts: Sequence[str], listed_in: str) -> str:
    return f"Outside the vocabulary, so no lattice can hold them: {name_some(texts, listed_in)}"
