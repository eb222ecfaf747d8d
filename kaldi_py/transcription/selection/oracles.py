"""How close each lattice can come to its transcript."""

from __future__ import annotations

from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lattice.io.codec import read_lattice_without_ids
from kaldi_py.lattice.search.oracle import find_oracle
from kaldi_py.lattice.transform.relabel import Respeller, relabel
from kaldi_py.native.parallel import ordered_map
from kaldi_py.progress import Progress
from kaldi_py.recipe.lang_dir import LangDir
from kaldi_py.recipe.lattice_files import decode_lattices, require_distinct
from kaldi_py.table.reader import key_bytes
from kaldi_py.table.text import read_rows
from kaldi_py.text.tags import is_silence
from kaldi_py.transcription.render.joining import running_text
from kaldi_py.transcription.units import SAMPLED_WORDS, unspaced_length
from kaldi_py.transcription.words import Word

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from kaldi_py.cluster.jobs import Cluster
    from kaldi_py.lattice.lattice import Lattice
    from kaldi_py.recipe.decode_dir import DecodeDir

_IN_NO_LATTICE = -1
_QUICK_STATES = 50


class ClosestPath(NamedTuple):
    """The `errors` of a lattice's oracle path against a transcript of `words`, and its `text`."""

    errors: int
    words: int
    text: str


def _unknown_word(lang: LangDir) -> int:
    """Training maps a word outside the vocabulary to this one."""
    ids, path = lang.symbols().ids(), lang.file("oov.txt")
    names = [field for _, row in read_rows(path) for field in row] if path else ["<UNK>", "<unk>"]
    return next((ids[name] for name in names if name in ids), _IN_NO_LATTICE)


class _Words:
    """Numbers the words of transcripts and of lattices alike."""

    def __init__(self, lang: LangDir, unknown: int) -> None:
        self._symbols = symbols = lang.symbols()
        self._ids, self._unknown = symbols.ids(), unknown
        aliases = symbols.aliases()
        self._kept = {n: aliases.get(n, n) for n in symbols.numbers()} if aliases else None
        self.silences = {number for word, number in self._ids.items() if is_silence(word)}
        self._spelling = cache(symbols.symbol)

    def of_text(self, text: str) -> list[int]:
        numbers = [self._ids.get(word, self._unknown) for word in text.split(" ") if word]
        return [number for number in numbers if number not in self.silences]

    def of_lattice(self, lattice: Lattice) -> Lattice:
        try:
            if self._kept:
                relabel(lattice, self._kept)
        except KeyError as error:
            raise KaldiPyError(f"word id {error} is not in {self._symbols.name}") from None
        return lattice

    def text(self, numbers: list[int]) -> str:
        return " ".join(map(self._spelling, numbers))


class _Characters:
    """Numbers their characters instead. A tag, or a word of a spaced script, stays whole."""

    def __init__(self, lang: LangDir) -> None:
        self._symbols, self._speller = lang.symbols(), Respeller()
        self._number_of: dict[str, int] = {}
        self._units = [""]
        self._of_word = cache(self._split)
        self.silences: set[int] = set()

    def _split(self, word: str) -> list[int]:
        from kaldi_py.text.units import split_units

        units = [] if is_silence(word) else split_units(word, "mixed")
        for unit in units:
            if self._number_of.setdefault(unit, len(self._units)) == len(self._units):
                self._units.append(unit)
        return [self._number_of[unit] for unit in units]

    def of_text(self, text: str) -> list[int]:
        return [unit for word in text.split(" ") for unit in self._of_word(word)]

    def of_lattice(self, lattice: Lattice) -> Lattice:
        for word in self._speller.new_words(lattice):
            self._speller.spell(word, self._of_word(self._symbols.symbol(word)))
        return self._speller.respelled(lattice)

    def text(self, numbers: list[int]) -> str:
        return running_text([Word(self._units[number]) for number in numbers])


class _Pair(NamedTuple):
    """A lattice and its `reference`, if it has one, in the same units."""

    path: str
    key: str
    lattice: Lattice
    reference: list[int] | None


def _pairs(
    paths: list[str], texts: Mapping[str, str], units: _Words | _Characters
) -> Iterator[_Pair]:
    for path, key, lattice in decode_lattices(paths, read_lattice_without_ids):
        if key not in texts:
            yield _Pair(path, key, lattice, None)
            continue
        try:
            pair = _Pair(path, key, units.of_lattice(lattice), units.of_text(texts[key]))
        except KaldiPyError as error:
            raise error.within(path, key) from None
        yield pair


def _closest_in_files(
    paths: list[str],
    lang: LangDir,
    texts: Mapping[str, str],
    unknown: int | None,
    progress: bool = False,
) -> dict[str, ClosestPath | None]:
    """With no `unknown` word, characters are counted."""
    units = _Characters(lang) if unknown is None else _Words(lang, unknown)

    def closest(pair: _Pair) -> tuple[str, ClosestPath | None]:
        path, key, lattice, reference = pair
        if reference is None:
            return key, None
        try:
            if not (oracle := find_oracle(lattice, reference, units.silences)):
                return key, ClosestPath(len(reference), len(reference), "")
            return key, ClosestPath(oracle.errors, len(reference), units.text(oracle.words))
        except KaldiPyError as error:
            raise error.within(path, key) from None

    found = {}
    with Progress("Finding oracles", len(texts), progress) as advance:
        for key, path in ordered_map(closest, _pairs(paths, texts, units), is_quick=_is_thin):
            found[key] = path
            advance()
    return found


def _is_thin(pair: _Pair) -> bool:
    return pair.lattice.num_states < _QUICK_STATES


def _first_words(texts: Mapping[str, str]) -> list[str]:
    words = (word for text in texts.values() for word in text.split(" ") if word)
    return list(islice(words, SAMPLED_WORDS))


def usual_unit(texts: Mapping[str, str]) -> str:
    """A Chinese name that the lexicon lacks is no wrong transcript, if its characters are there."""
    return "char" if unspaced_length(map(key_bytes, _first_words(texts))) else "word"


def _check_vocabulary(lang: LangDir, texts: Mapping[str, str], unit: str, name: str) -> None:
    symbols, sample = lang.symbols(), _first_words(texts)
    if unit == "char":
        known = set(symbols.text.decode(errors="surrogateescape"))
        missing = [word for word in sample if not known.issuperset(word)]
    else:
        missing = [word for word in sample if word not in symbols.ids()]
    if 2 * len(missing) > len(sample):
        raise KaldiPyError(
            f"most words of {name}, such as '{printable(missing[0])}', are not in "
            f"{lang.words_path}; the transcripts must be spelled as its words are"
        )


def closest_paths(
    decode: DecodeDir, texts: Mapping[str, str], unit: str, cluster: Cluster | None, progress: bool
) -> dict[str, ClosestPath | None]:
    """Return an entry for each lattice, which is None if `texts` has no transcript for it.

    Silence words count on neither side. A lattice with no path has every word wrong.
    """
    paths, lang = decode.lattice_files(), decode.lang()
    _check_vocabulary(lang, texts, unit, decode.data().text_path)
    unknown = _unknown_word(lang) if unit == "word" else None
    if cluster is None:
        return _closest_in_files(paths, lang, texts, unknown, progress)
    from kaldi_py.cluster.parts import Job

    text_path = decode.data().text_path
    arguments, shared = (lang.words_path, text_path, unknown), [lang.words_path, text_path]
    parts = cluster.run([Job(_closest_in_file, (p, *arguments), [p, *shared]) for p in paths])
    require_distinct(paths, parts)
    return {key: path for part in parts for key, path in part.items()}


def read_texts(path: str) -> dict[str, str]:
    """Read a `text` file, with single spaces between the words."""
    texts: dict[str, str] = {}
    for number, (key, *words) in read_rows(path):
        if key in texts:
            raise KaldiPyError("it occurs twice").within(f"{path}: line {number}", key)
        texts[key] = " ".join(words)
    return texts


def _closest_in_file(
    path: str, words_path: str, text_path: str, unknown: int | None
) -> dict[str, ClosestPath | None]:
    return _closest_in_files([path], LangDir(words_path), read_texts(text_path), unknown)
