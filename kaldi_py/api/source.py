"""Lattices as a caller names them, with the words, weights and model that belong to them."""

from __future__ import annotations

import os
from functools import cached_property

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.lang_dir import LangDir
from kaldi_py.recipe.lattice_files import is_lattice_file, named_lattices
from kaldi_py.table.specifier import ReadSpecifier, is_specifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from kaldi_py.lattice.lattice import Lattice
    from kaldi_py.native.source import Source
    from kaldi_py.recipe.tuning import Decoding

    Path = str | os.PathLike[str]


class LatticeSource:
    """A decode directory, an archive or a Kaldi specifier. `tuning` is for `choose_decoding`.

    `decode` is None unless the source is a decode or one of its `lat.N.gz`. Any other archive
    has only what is given, and the model beside it or its `graph`.
    """

    def __init__(
        self, name: str, *, graph: Path | None = None, model: Path | None = None, **tuning: Any
    ) -> None:
        self.name, self._model, self._tuning = name, model, tuning
        self._graph = LangDir(graph) if graph else None
        self.decode: DecodeDir | None = None
        # What `is_word_aligned` has learnt of its lattices.
        self.may_be_aligned, self.silence_label = True, 0
        if is_specifier(name):
            ReadSpecifier(name)
        elif name != "-" and not os.path.exists(name):
            raise KaldiPyError(f"{name}: no such file or directory")
        folder, file = os.path.split(name)
        if os.path.isdir(name):
            self.decode = DecodeDir(name, graph=self._graph, model=model)
        elif is_lattice_file(file) and os.path.isfile(os.path.join(folder, "num_jobs")):
            self.decode = DecodeDir(folder or ".", graph=self._graph, model=model)

    def entries(self, read: Callable[[Source], Lattice]) -> Iterator[tuple[str, str, Lattice]]:
        """The file, key and lattice of each entry."""
        return named_lattices([self.name], read)

    @cached_property
    def _labels(self) -> LangDir | None:
        lang = self.decode.find_lang() if self.decode else self._graph
        if not (lang and self.decode and self.decode.find_model()):
            return lang
        from kaldi_py.transcription.labels import check_labels

        labels = check_labels(self.decode)
        return LangDir(labels.symbols_path) if labels.are_phones else lang

    def find_lang(self) -> LangDir | None:
        """The table that spells the labels. One whose words the phones do not spell is refused."""
        return self._labels

    def lang(self) -> LangDir:
        if self._labels:
            return self._labels
        if self.decode:
            return self.decode.lang()  # It raises, and names the tables that there are.
        raise KaldiPyError(
            f"cannot tell which words.txt {self.name} has; give its directory as {option('graph')}"
        )

    @cached_property
    def decoding(self) -> Decoding:
        """What is given, or else what scoring tuned, or else LM weight 10 and no penalty."""
        from kaldi_py.scoring.held_out import choose_decoding

        return choose_decoding(self.decode, default=Weighting(), **self._tuning)

    def model(self) -> str:
        if model := self.system().find_model():
            return model
        raise KaldiPyError(f"{self.name} is a combination, whose systems have a model each")

    @cached_property
    def aligner_files(self) -> tuple[str, str]:
        """The model and the word boundaries."""
        from kaldi_py.recipe.timing import timing_of

        # Any frame shift will do, and a chain model may not tell its own.
        timing = timing_of(self.system(), frame_shift=0.01)
        return timing.model, timing.boundaries

    def system(self) -> DecodeDir:
        """The directory from which to look for the model and the word boundaries."""
        if self.decode and self.decode.is_combination:
            return self.decode
        folders = [os.path.dirname(self.name) or "."] if os.path.isfile(self.name) else []
        folders += [self._graph.path] if self._graph else ["."] * bool(self._model)
        places = (DecodeDir(folder, graph=self._graph, model=self._model) for folder in folders)
        for place in [self.decode] if self.decode else places:
            if place.find_model():
                return place
        raise KaldiPyError(
            f"cannot tell which final.mdl {self.name} has; name it with {option('model')}"
        )
