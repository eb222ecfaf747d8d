"""What the systems of a combination hold, and whether they belong together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from kaldi_py.errors import KaldiPyError, printable, some_keys
from kaldi_py.lattice.combine.systems import count_words, find_spellings, word_counts
from kaldi_py.lattice.io.codec import read_lattice_without_ids
from kaldi_py.native.hash_tables import IntMap
from kaldi_py.native.parallel import ordered_map
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.lattice_files import decode_lattices

_MOST_LACKING = 0.5


class Contents(NamedTuple):
    """A decode's lattice files, the file of each utterance, and the arcs that have each word id."""

    decode: DecodeDir
    paths: list[str]
    file_of_key: dict[str, str]
    word_counts: dict[int, int]


class SharedWords(NamedTuple):
    """A words.txt for all systems, and each one's ids in it; None where they stay as they are."""

    text: bytes
    new_ids: list[dict[int, int] | None]


def _read_contents(decode: DecodeDir) -> Contents:
    # In job order, utterances come in the same order however the systems split them.
    paths = sorted(decode.lattice_files(), key=lambda path: (len(path), path))
    symbols, file_of_key, counts = decode.symbols(), {}, IntMap()
    for path, key, lattice in decode_lattices(paths, read_lattice_without_ids):
        file_of_key[key] = path
        if (unknown := count_words(lattice, counts, symbols)) is not None:
            raise KaldiPyError(f"word id {unknown} is not in {symbols.name}").within(path, key)
    if not file_of_key:
        raise KaldiPyError(f"{decode.path} has no lattices")
    return Contents(decode, paths, file_of_key, word_counts(counts))


def read_contents(decodes: Sequence[DecodeDir]) -> list[Contents]:
    for decode in decodes:
        decode.symbols()  # Threads would each read a table that they share.
    systems = list(ordered_map(_read_contents, decodes))
    if not set(systems[0].file_of_key).intersection(*(each.file_of_key for each in systems[1:])):
        raise KaldiPyError("no utterance is in all the decodes; are they of the same data?")
    return systems


def _ids_in(user: Contents, other: Contents) -> dict[int, int]:
    """The ids that `other` has for the words in the lattices of `user`. It must have most."""
    symbols = user.decode.symbols()
    spellings = {word: symbols.symbol_bytes(word) for word in user.word_counts}
    found = find_spellings(other.decode.symbols(), set(spellings.values()))
    lacking = {word: n for word, n in user.word_counts.items() if spellings[word] not in found}
    share = sum(lacking.values()) / max(1, sum(user.word_counts.values()))
    if share > _MOST_LACKING:
        commonest = [
            printable(spellings[w]) for w in sorted(lacking, key=lambda w: -lacking[w])[:4]
        ]
        raise KaldiPyError(
            f"{other.decode.lang().words_path} lacks {share:.0%} of the words in the lattices of "
            f"{user.decode.path}: {some_keys(commonest)}. "
            "Do their case, encoding and segmentation agree?"
        )
    return {word: found[spelling] for word, spelling in spellings.items() if spelling in found}


def share_words(systems: Sequence[Contents]) -> SharedWords:
    """Words are matched by spelling. The first system's table grows by those that it lacks."""
    first = systems[0].decode.symbols()
    added: dict[bytes, int] = {}
    all_ids: list[dict[int, int] | None] = []
    for system in systems:
        symbols = system.decode.symbols()
        if symbols.text != first.text:
            _ids_in(systems[0], system)
        ids = _ids_in(system, systems[0])
        for word in sorted(system.word_counts.keys() - ids.keys()):
            ids[word] = added.setdefault(
                symbols.symbol_bytes(word), first.largest_id + 1 + len(added)
            )
        all_ids.append(ids if any(old != new for old, new in ids.items()) else None)
    return SharedWords(first.text + b"".join(b"%s %d\n" % row for row in added.items()), all_ids)
