"""Lists of words, brought to the units that the report counts: a lexicon, or keywords."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from kaldi_py.errors import KaldiPyError
from kaldi_py.lang.symbols import SymbolTable
from kaldi_py.recipe.filters import Filters
from kaldi_py.reporting.analysis.lattice_units import (
    lines_that_may_give,
    numbered_symbols,
    symbols_among,
)
from kaldi_py.reporting.analysis.utterances import spelled
from kaldi_py.text.formats.reading import as_utf8
from kaldi_py.text.normalise.pieces import CONTINUES, OPENS
from kaldi_py.text.rules import TextRules
from kaldi_py.text.transcripts import Transcripts

_CHUNK_BYTES = 1 << 20
# The steps that make no new unit of ASCII letters and Han characters, but for its case.
_KEEPING_LETTERS = "ignore ignore_case ignore_marks ignore_punctuation join_pieces nfkc".split()
# A table in which one symbol in so many has a mark is of word pieces.
_SYMBOLS_PER_MARK = 20


def _is_as_written(rules: TextRules) -> bool:
    return rules.unit == "word" and not rules.normalisation()


def _numbered(texts: Iterable[bytes]) -> bytes:
    return b"".join([b"%d %b\n" % entry for entry in enumerate(texts)])


def _normalised(lines: bytes, name: str, rules: TextRules) -> bytes:
    if _is_as_written(rules):
        return lines
    from kaldi_py.text.normalise.pipeline import normalised

    entries = Transcripts(lines, name)
    return normalised((entries, Transcripts(b"", name, entries)), rules)[0].text


def _units(lines: bytes, name: str, rules: TextRules) -> list[list[str]]:
    """Those of each line, after its key."""
    rows = map(bytes.split, _normalised(lines, name, rules).split(b"\n"))
    return [list(map(spelled, row[1:])) for row in rows if row]


def keyword_units(keywords: Iterable[str], rules: TextRules) -> dict[str, str]:
    """Each keyword's units, joined by spaces, and its text."""
    texts = [" ".join(phrase.split()) for phrase in keywords]
    lines = _numbered(text.encode(errors="surrogateescape") for text in texts)
    units = _units(lines, "the keywords", rules) if texts else []
    found = {" ".join(each): text for each, text in zip(units, texts, strict=True) if each}
    if texts and not found:
        raise KaldiPyError("nothing is left of the keywords after normalisation")
    return found


def _chunks(lines: bytes) -> Iterator[bytes]:
    start = 0
    while start < len(lines):
        end = lines.find(b"\n", start + _CHUNK_BYTES) + 1 or len(lines)
        yield lines[start:end]
        start = end


def _has_escapes(units: set[str]) -> bool:
    """A byte that is no text is shown as an escape, which no word in the table is."""
    return any("\\x" in unit for unit in units)


def _candidates(lines: bytes, units: set[str], rules: TextRules) -> list[bytes]:
    """The lines' words that are worth normalising, which is slow, to see if they give `units`."""
    kept = () if rules.language else _KEEPING_LETTERS
    rewrites = rules.changed(**{name: getattr(TextRules(), name) for name in kept})
    if rewrites.normalisation() or rules.count_spaces or _has_escapes(units):
        return [b"".join(line.split(None, 1)[1:]) for line in lines.splitlines()]
    unit = None if _is_as_written(rules) else rules.unit
    return lines_that_may_give(lines, set(map(str.encode, units)), unit)


def _count_marks(text: bytes) -> int:
    return text.count(OPENS.encode()) + text.count(CONTINUES.encode())


class Lexicon:
    """What a decode's words become: the recipe's filter may drop one, and `rules` may split it."""

    def __init__(
        self, symbols: SymbolTable, filters: Filters, rules: TextRules, encoding: str | None
    ) -> None:
        self.symbols, self._filters, self._rules, self._encoding = symbols, filters, rules, encoding

    def _filtered(self, lines: bytes) -> bytes:
        filtered = self._filters.hypotheses(lines)
        # A filter that works on utterances rather than words may drop lines.
        if filtered.count(b"\n") == lines.count(b"\n"):
            lines = filtered
        return as_utf8(lines, self.symbols.name, self._encoding) if self._encoding else lines

    def units(self, words: Sequence[bytes]) -> list[list[str]]:
        """Those of each word, which may be given as its pieces."""
        lines = _numbered(words)
        filtered = self._filtered(lines)
        keys = [b"".join(line.split()[:1]) for line in filtered.splitlines()]
        if keys != [b"%d" % number for number in range(len(words))]:
            filtered = as_utf8(lines, self.symbols.name, self._encoding)
        return _units(filtered, self.symbols.name, self._rules)

    def is_of_pieces(self, scored_units: Iterable[str]) -> bool:
        """Whether its symbols are pieces that were joined into the words that are scored."""
        if not (self._filters.hypothesis_program or self._rules.join_pieces):
            return False
        text = self.symbols.text
        is_marked = _count_marks(text) * _SYMBOLS_PER_MARK >= text.count(b"\n")
        return is_marked and not any(OPENS in unit or CONTINUES in unit for unit in scored_units)

    def lacking(self, units: Collection[str]) -> set[str]:
        """The `units` that none of its words gives, nor a run of them that is replaced."""
        rules, lacking = self._rules, set(units)
        if replacements := [new.encode() for _, new in rules.replace]:
            lacking -= {unit for row in _units(_numbered(replacements), "", rules) for unit in row}
        if rules.normalise == "whisper-english":
            lacking = {unit for unit in lacking if not any(map(str.isdecimal, unit))}
        chunks = numbered_symbols(self.symbols)
        if self._filters.hypothesis_program or self._encoding:
            chunks = _chunks(self._filtered(b"".join(chunks)))
        elif _is_as_written(rules) and not _has_escapes(lacking):
            found = symbols_among(self.symbols, set(map(str.encode, lacking)))
            return lacking - set(map(spelled, found))
        for chunk in chunks:
            if lacking:
                words = _numbered(_candidates(chunk, lacking, rules))
                rows = _normalised(words, self.symbols.name, rules).split(b"\n")
                lacking -= set(map(spelled, {unit for row in rows for unit in row.split()[1:]}))
        return lacking
