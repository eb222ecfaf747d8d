"""How close each lattice can come to its transcript."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lattice.io.codec import read_lattice_without_ids
from kaldi_py.lattice.search.oracle import find_oracle
from kaldi_py.lattice.transform.relabel import relabel
from kaldi_py.native.parallel import ordered_map
from kaldi_py.progress import Progress
from kaldi_py.recipe.lang_dir import LangDir
from kaldi_py.recipe.lattice_files import decode_lattices, require_distinct
from kaldi_py.table.text import read_rows
from kaldi_py.text.tags import is_silence

if TYPE_CHECKING:
    from collections.abc import Mapping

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


def _closest_in_files(
    paths: list[str], lang: LangDir, texts: Mapping[str, str], unknown: int, progress: bool = False
) -> dict[str, ClosestPath | None]:
    symbols = lang.symbols()
    ids, aliases = symbols.ids(), symbols.aliases()
    kept_ids = {word: aliases.get(word, word) for word in symbols.numbers()} if aliases else None
    silences = {number for word, number in ids.items() if is_silence(word)}

    def closest(entry: tuple[str, str, Lattice]) -> tuple[str, ClosestPath | None]:
        path, key, lattice = entry
        if key not in texts:
            return key, None
        reference = [ids.get(word, unknown) for word in texts[key].split(" ") if word]
        words = sum(word not in silences for word in reference)
        try:
            if kept_ids:
                relabel(lattice, kept_ids)
            if not (oracle := find_oracle(lattice, reference, silences)):
                return key, ClosestPath(words, words, "")
            return key, ClosestPath(
                oracle.errors, words, " ".join(map(symbols.symbol, oracle.words))
            )
        except KeyError as error:
            cause = f"word id {error} is not in {lang.words_path}"
            raise KaldiPyError(cause).within(path, key) from None
        except KaldiPyError as error:
            raise error.within(path, key) from None

    found = {}
    entries = decode_lattices(paths, read_lattice_without_ids)
    with Progress("Finding oracles", len(texts), progress) as advance:
        for key, path in ordered_map(closest, entries, is_quick=_is_thin):
            found[key] = path
            advance()
    return found


def _is_thin(entry: tuple[str, str, Lattice]) -> bool:
    return entry[2].num_states < _QUICK_STATES


def _check_vocabulary(lang: LangDir, texts: Mapping[str, str], name: str) -> None:
    ids = lang.symbols().ids()
    sample = [word for text in islice(texts.values(), 1000) for word in text.split(" ") if word]
    if 2 * len(missing := [word for word in sample if word not in ids]) > len(sample):
        raise KaldiPyError(
            f"most words of {name}, such as '{printable(missing[0])}', are not in "
            f"{lang.words_path}; the transcripts must be spelled and segmented as its words are"
        )


def closest_paths(
    decode: DecodeDir, texts: Mapping[str, str], cluster: Cluster | None, progress: bool
) -> dict[str, ClosestPath | None]:
    """Return an entry for each lattice, which is None if `texts` has no transcript for it.

    Silence words count on neither side. A lattice with no path has every word wrong.
    """
    paths, lang = decode.lattice_files(), decode.lang()
    _check_vocabulary(lang, texts, decode.data().text_path)
    unknown = _unknown_word(lang)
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
    path: str, words_path: str, text_path: str, unknown: int
) -> dict[str, ClosestPath | None]:
    return _closest_in_files([path], LangDir(words_path), read_texts(text_path), unknown)
