"""Finds the decodes below a folder, and tells the system and the test set of each."""

from __future__ import annotations

import os
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kaldi_py.errors import KaldiPyError
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.data_dir import DataDir
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.lattice_files import is_lattice_file
from kaldi_py.recipe.record import RECORD
from kaldi_py.recipe.result_files import RESULTS, reference_name
from kaldi_py.reporting.results.sclite_files import cell_of_folder
from kaldi_py.scoring.same_words import words_by_key
from kaldi_py.table.inputs import open_file
from kaldi_py.table.text import read_text

# Folders that never hold a decode. Some have many thousands of files.
_PASSED_OVER = re.compile(
    r"\..*|log|q|d?egs|split\d+(?:utt)?|scoring.*|a?score_\d.*|superseded|kaldi-py-jobs\..*"
)
# Lattices of the training data.
_FOR_TRAINING = {"lats", "denlats"}
# Recipes keep the same utterances once for each kind of features.
_FEATURES = "_hires"
_DATA_LEVELS = 5


class Place(NamedTuple):
    """A decode's row and column, and its data directory if that is not in the usual place."""

    path: str
    system: str
    test_set: str
    data: str | None


def is_decode(path: str | os.PathLike[str]) -> bool:
    """Tells whether a path is a directory with lattices, or with the results of scoring some."""
    names = os.listdir(path) if os.path.isdir(path) else []
    return any(is_lattice_file(name) or _is_result(name) for name in names)


def _is_result(name: str) -> bool:
    return name in (RESULTS, RECORD) or bool(Cell.from_file_name(name) or cell_of_folder(name))


def _parts(path: str) -> list[str]:
    return re.split("[_.]", os.path.basename(os.path.abspath(path)))


def _decodes_below(roots: Sequence[str]) -> Iterator[str]:
    """Yield each decode once. Links come last, so that its own name wins."""
    waiting, seen = deque(map(os.path.normpath, roots)), set()
    while waiting:
        folder = waiting.popleft()
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        try:
            entries = list(os.scandir(folder))
        except OSError:
            yield folder  # It is listed, with the reason.
            continue
        names, parts = [entry.name for entry in entries], _parts(folder)
        if parts[0] == "decode":
            is_found = "num_jobs" in names or "log" in names or any(map(is_lattice_file, names))
        else:
            is_found = _FOR_TRAINING.isdisjoint(parts) and any(map(is_lattice_file, names))
        if is_found or any(map(_is_result, names)):
            yield folder
        for entry in entries:
            if os.path.isdir(entry) and not _PASSED_OVER.fullmatch(entry.name):
                add = waiting.append if entry.is_symlink() else waiting.appendleft
                add(os.path.normpath(entry.path))


def _data_dirs(decode: str) -> list[str]:
    """List the directories with a `text` in the nearest `data` above a decode."""
    for up in range(1, _DATA_LEVELS):
        for start in (decode, os.path.realpath(decode)):
            if os.path.isdir(data := os.path.normpath(f"{start}/{'../' * up}data")):
                folders = [data, *(f"{data}/{name}" for name in sorted(os.listdir(data)))]
                return [folder for folder in folders if os.path.isfile(f"{folder}/text")]
    return []


def _set_name(data: str) -> str:
    """A lone set that is just called `data` goes by the folder that holds it."""
    return os.path.basename(os.path.abspath(data).removesuffix("/data")).removesuffix(_FEATURES)


def _data_by_name(decode: str, candidates: list[str]) -> str | None:
    """Find `data/eval2000` for `decode_eval2000_sw1_tg`."""
    name = f"_{'_'.join(_parts(decode))}_"
    named = [data for data in candidates if f"_{'_'.join(_parts(_set_name(data)))}_" in name]
    return max(named, key=lambda data: len(_set_name(data)), default=None)


def _data_by_utterances(decode: DecodeDir, candidates: list[str]) -> str | None:
    """Find the smallest of the sets that have most of a decode's utterances, unless two tie."""
    stored = [f"{decode.path}/{name}" for name in (reference_name(), "scoring/test_filt.txt")]
    if path := next(filter(os.path.isfile, stored), None):
        keys = set(words_by_key(read_text(open_file(path))))
    else:
        from kaldi_py.lattice.io.codec import read_lattice_without_ids

        keys = {os.fsencode(key) for _, key, _ in decode.lattices(read_lattice_without_ids)}
    some, fitting = sorted(keys)[:: len(keys) // 4 + 1], []
    for data in candidates:
        text = DataDir(data).text()
        if any(key in text for key in some):
            words = words_by_key(text)
            fitting.append((len(keys - words.keys()), len(words), data, words))
    if not fitting or 2 * (best := min(fitting))[0] > len(keys):
        return None
    return best[2] if all(each[3] == best[3] for each in fitting if each[:2] == best[:2]) else None


def data_of(path: str) -> tuple[str | None, bool]:
    """Return a decode's data directory, and whether the decode finds that by itself."""
    try:
        decode = DecodeDir(path)
        if data := decode.find_data():
            return data.path, True
        # References that were scored and are gone have no stand-in.
        if any("text" in step.places for step in decode.record.values()):
            return None, True
        if candidates := _data_dirs(path):
            return _data_by_name(path, candidates) or _data_by_utterances(decode, candidates), False
    except KaldiPyError, OSError:
        pass  # Scoring it meets the same fault, and names it.
    return None, True


def _place(path: str, folder: str) -> Place:
    """`tri3/decode_tg_dev` of `data/dev` is the system `tri3/tg` on the set `dev`."""
    data, is_usual = data_of(path)
    parts = [part for part in _parts(path) if part != "decode"]
    if data:
        test_set = _set_name(data)
        used = {*_parts(test_set), _FEATURES[1:]}
        variant = "_".join(part for part in parts if part not in used)
    else:
        test_set, variant = "_".join(parts) or "decode", ""
    # A system's own folder may be the root, but so may a folder of combinations.
    folder = folder or (_parent_name(path) if not variant or "decode" in _parts(path) else "")
    system = "/".join(filter(None, (folder, variant)))
    return Place(path, system, test_set, None if is_usual else data)


def _parent_name(path: str) -> str:
    return os.path.basename(os.path.dirname(os.path.abspath(path)))


def _natural(name: str) -> list[str]:
    """A sort key that puts `tri2` before `tri10`."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split("([0-9]+)", name)]


def find_decodes(roots: Sequence[str]) -> list[Place]:
    """Return the decodes by system and set. No two have both names in common."""
    for root in roots:
        if not os.path.isdir(root):
            raise KaldiPyError(f"{root}: no such directory")
    found = list(_decodes_below(roots))
    if not found:
        raise KaldiPyError(f"there is no decode below {' or '.join(roots)}")
    top = os.path.commonpath([os.path.abspath(root) for root in roots])
    parents = [os.path.dirname(os.path.relpath(path, top)) for path in found]
    places = list(map(_place, found, parents, strict=True))
    uses = Counter((place.system, place.test_set) for place in places)
    places = [
        place._replace(system=os.path.relpath(place.path, top))
        if uses[place.system, place.test_set] > 1
        else place
        for place in places
    ]
    return sorted(places, key=lambda place: (_natural(place.system), _natural(place.test_set)))
