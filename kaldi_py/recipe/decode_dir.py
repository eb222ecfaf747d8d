"""A decode directory, and the other files of its recipe that belong to it."""

from __future__ import annotations

import os

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.recipe.data_dir import DataDir
from kaldi_py.recipe.filters import Filters, recipe_above
from kaldi_py.recipe.lang_dir import LangDir
from kaldi_py.recipe.lattice_files import decode_lattices, is_lattice_file, lattice_files
from kaldi_py.recipe.record import LATTICES, fingerprint, read_record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from kaldi_py.lang.symbols import SymbolTable
    from kaldi_py.lattice.lattice import Lattice
    from kaldi_py.native.source import Source
    from kaldi_py.recipe.record import Step

    Path = str | os.PathLike[str]

COMBINE = "combine"
_LOG_HEAD_BYTES = 1 << 16
_TABLE_OPTION = "--word-symbol-table="


class DecodeDir:
    """What is not given is taken from the directory's record, or from where recipes keep it.

    `graph` has the words, `data` the references, `model` is the `final.mdl`, and `recipe` is the
    directory whose `local/` has the filters. The `find_*` methods give None for what is absent.
    """

    def __init__(
        self,
        path: Path,
        *,
        graph: Path | LangDir | None = None,
        data: Path | DataDir | None = None,
        model: Path | None = None,
        recipe: Path | None = None,
    ) -> None:
        self.path = os.fspath(path)
        for folder in filter(None, (self.path or "''", recipe)):
            if not os.path.isdir(folder):
                raise KaldiPyError(f"{folder}: no such directory")
        self.given_data = data if data is None or isinstance(data, DataDir) else DataDir(data)
        self._lang = graph if graph is None or isinstance(graph, LangDir) else LangDir(graph)
        self._model = os.fspath(model) if model else None
        self._recipe = os.fspath(recipe) if recipe else None
        self._record: dict[str, Step] | None = None
        if self._lang and self.is_combination:
            self._lang = self._combined_words(self._lang)

    def _combined_words(self, given: LangDir) -> LangDir:
        """A combination numbers the words itself. Any of its systems' tables stands for its own."""
        own = LangDir(self.path)
        known = [fingerprint(own.words_path), *self.record[LATTICES].inputs["words"]]
        if fingerprint(given.words_path) not in known:
            raise KaldiPyError(
                f"{given.words_path} is not the table of any system that {self.path} combines; "
                f"give {self.path} itself as {option('graph')}"
            )
        return own

    @property
    def record(self) -> dict[str, Step]:
        if self._record is None:
            self._record = read_record(self.path)
        return self._record

    def _recorded_places(self, role: str) -> list[str]:
        return list(filter(None, (step.place(role) for step in reversed(self.record.values()))))

    @property
    def lattice_step(self) -> Step | None:
        """How we made the lattices. None if we did not, or if they have been replaced since."""
        step = self.record.get(LATTICES)
        if step is None:
            return None
        names = {name for name in step.files if is_lattice_file(name)}
        present = set(filter(is_lattice_file, os.listdir(self.path)))
        return step if all(map(step.made, names & present)) and (names or not present) else None

    @property
    def is_combination(self) -> bool:
        """Whether the lattices are several systems' side by side, which are decoded by MBR."""
        step = self.record.get(LATTICES)
        return bool(step and step.command == COMBINE and self.has_lattices and self.lattice_step)

    @property
    def has_lattices(self) -> bool:
        """Recipes often delete them once they are scored."""
        return any(map(is_lattice_file, os.listdir(self.path)))

    def lattice_files(self) -> list[str]:
        return lattice_files(self.path)

    def lattices(self, read: Callable[[Source], Lattice]) -> Iterator[tuple[str, str, Lattice]]:
        """The file, key and lattice of each entry. A key that occurs twice is an error."""
        return decode_lattices(self.lattice_files(), read)

    @property
    def system_folders(self) -> list[str]:
        """The directory itself, as for `exp/*_lats`, and its parent before and after links."""
        resolved = (os.path.abspath(self.path), os.path.realpath(self.path))
        return [self.path, *dict.fromkeys(map(os.path.dirname, resolved))]

    def find_model(self) -> str | None:
        if self._model:
            return self._model
        if self.is_combination:
            return None
        own, *parents = (f"{folder}/final.mdl" for folder in self.system_folders)
        return next(filter(os.path.isfile, [own, *self._recorded_places("model"), *parents]), None)

    def _logged_words(self) -> list[str]:
        """The table that the decoder was given, by a path from the recipe's directory."""
        log = f"{self.path}/log/decode.1.log"
        if not os.path.isfile(log):
            return []
        with open(log, encoding="utf-8", errors="surrogateescape") as file:
            words = file.read(_LOG_HEAD_BYTES).split()
        named = [w.removeprefix(_TABLE_OPTION) for w in words if w.startswith(_TABLE_OPTION)][:1]
        roots = ("../" * up for up in range(1, 6))
        paths = (os.path.join(self.path, root, name) for root in roots for name in named)
        return list(filter(os.path.isfile, map(os.path.normpath, paths)))

    def _tables_beside(self) -> list[str]:
        for system in [os.path.normpath(f"{self.path}/.."), *self.system_folders[2:]]:
            names = sorted(name for name in os.listdir(system) if "graph" in name)
            paths = (os.path.normpath(f"{system}/{name}/words.txt") for name in names)
            if tables := list(filter(os.path.isfile, paths)):
                return tables
        return []

    def _outside_words(self) -> str | None:
        if known := self._logged_words() or self._recorded_places("words"):
            return known[0]
        tables = self._tables_beside()
        agree = len(tables) == 1 or len(set(map(fingerprint, tables))) == 1
        return tables[0] if agree else None

    def find_lang(self) -> LangDir | None:
        """The directory's own words.txt, the decoder's, the scored one, or the only one beside."""
        if self._lang is None:
            own = f"{self.path}/words.txt"
            words = own if os.path.isfile(own) else self._outside_words()
            self._lang = LangDir(words) if words else None
        return self._lang

    def lang(self) -> LangDir:
        if found := self.find_lang():
            return found
        tables = " or ".join(self._tables_beside())
        raise KaldiPyError(
            f"cannot tell which words.txt {self.path} has{tables and f' ({tables})'}; "
            f"give its directory as {option('graph')}"
        )

    def lang_dirs(self) -> list[LangDir]:
        """`lang`, and if that is a bare copy of words.txt, the directory that it is a copy from."""
        lang = self.lang()
        if not os.path.samefile(lang.path, self.path):
            return [lang]
        others = [*self._logged_words(), *self._recorded_places("words"), *self._tables_beside()]
        mark = fingerprint(lang.words_path)
        return [lang, *(LangDir(words) for words in others if fingerprint(words) == mark)]

    def symbols(self) -> SymbolTable:
        return self.lang().symbols()

    def find_data(self) -> DataDir | None:
        """The given one, the scored one, or `data/dev_clean` for `exp/tri1/decode_tg_dev_clean`."""
        if self.given_data:
            return self.given_data
        parts = os.path.basename(os.path.abspath(self.path)).split("_")
        names = ["_".join(parts[first:]) for first in range(1, len(parts))]
        guesses = [f"{self.path}/{'../' * up}data/{name}/text" for up in (3, 4) for name in names]
        texts = self._recorded_places("text")
        if not any("text" in step.places for step in self.record.values()):
            texts = list(filter(os.path.isfile, map(os.path.normpath, guesses)))
        return DataDir(os.path.dirname(texts[0]) or ".") if texts else None

    def as_scored(self) -> DecodeDir:
        """Return it with the references that it was scored on, if those are still there."""
        if not (self.given_data and self._recorded_places("text")):
            return self
        return DecodeDir(self.path, graph=self._lang, model=self._model, recipe=self._recipe)

    def data(self) -> DataDir:
        if found := self.find_data():
            return found
        raise KaldiPyError(f"cannot tell which data {self.path} is of; give {option('data')}")

    def filters(self) -> Filters:
        """Those of the recipe that holds the decode, wherever the caller works.

        The references that it was scored on go with the filters that it was scored with.
        """
        recorded = [os.path.dirname(local) or "." for local in self._recorded_places("local")]
        above = recipe_above(self.path)
        roots = [*recorded, above]
        if self.given_data:
            roots = [above, recipe_above(self.given_data.path), *recorded]
        return Filters(self._recipe or next(filter(None, roots), "."))

    def note_places(self, step: Step) -> None:
        """Let a decode that is made from this one find the same words and model."""
        if self.find_lang():
            step.note_place("words", self.lang_dirs()[-1].words_path)
        if model := self.find_model():
            step.note_place("model", model)
