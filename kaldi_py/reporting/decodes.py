"""A decode directory's reference, and its hypotheses over the grid of weights and penalties."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable
from dataclasses import dataclass

from kaldi_py.errors import KaldiPyError
from kaldi_py.native.parallel import ordered_map
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.filters import (
    HYPOTHESIS_FILTERS,
    REFERENCE_FILTERS,
    find_filter,
    run_filter,
)
from kaldi_py.recipe.lang_dir import LangDir
from kaldi_py.recipe.lattice_files import lattice_files
from kaldi_py.recipe.result_files import hypothesis_name, origin_name, reference_name
from kaldi_py.recipe.transitional import chosen_cell, stored_rates
from kaldi_py.scoring.lattice_source import lattice_source
from kaldi_py.scoring.settings import ScoreSettings
from kaldi_py.table.inputs import open_file
from kaldi_py.table.text import read_rows, read_text
from kaldi_py.text.formats.reading import as_utf8, read_utf8
from kaldi_py.text.transcripts import Transcripts


def data_beside(decode: str) -> str | None:
    """`data/dev_clean` for `exp/tri1/decode_tg_dev_clean`, from the nearest recipe above it."""
    parts = os.path.basename(os.path.abspath(decode)).split("_")
    names = ["_".join(parts[first:]) for first in range(1, len(parts))]
    places = (f"{decode}/{'../' * up}data/{name}" for up in (3, 4) for name in names)
    return next((p for p in map(os.path.normpath, places) if os.path.isfile(f"{p}/text")), None)


def is_scored(decode: str) -> bool:
    return os.path.isfile(f"{decode}/{reference_name('wer')}")


@dataclass(frozen=True)
class Decode:
    """`as_scored` takes the texts that scoring left, and otherwise they are made afresh."""

    directory: str
    data: str | None
    graph: str | None
    as_scored: bool
    encoding: str | None = None

    @property
    def reference_path(self) -> str:
        scored = f"{self.directory}/{reference_name('wer')}"
        return scored if self.as_scored else f"{self.data}/text"

    def reference(self) -> Transcripts:
        path = self.reference_path
        program = None if self.as_scored else find_filter(*REFERENCE_FILTERS)
        text = run_filter(program, read_text(open_file(path)))
        return Transcripts(as_utf8(text, path, self.encoding), path)

    def filtered(self, hypotheses: bytes) -> bytes:
        """Words of the lattices, as the recipe would score them."""
        text = run_filter(find_filter(*HYPOTHESIS_FILTERS), hypotheses)
        return as_utf8(text, f"the decode in {self.directory}", self.encoding)

    def cells(self, measure: str) -> list[Cell]:
        """Those that were scored, or else Kaldi's usual grid."""
        measures = sorted(("wer", "cer"), key=lambda name: name != measure)
        cells = next(filter(None, (stored_rates(self.directory, name) for name in measures)), {})
        if self.as_scored and not cells:
            raise KaldiPyError(f"{self.directory} has no wer_* files; score it again")
        return list(cells) or ScoreSettings().cells

    def hypotheses(self, cells: list[Cell]) -> Iterable[bytes]:
        if self.as_scored:
            paths = (f"{self.directory}/{hypothesis_name(cell)}" for cell in cells)
            return (read_utf8(path, self.encoding) for path in paths)
        source = lattice_source(lattice_files(self.directory), LangDir(str(self.graph)))
        return ordered_map(self.filtered, source(cells, lambda count: None))

    def held_out_cell(self, measure: str, dev: str | None) -> tuple[Cell, str] | None:
        """The cell chosen on `dev`, or the one that scoring took from a dev set; and that set."""
        if dev:
            if not os.path.isdir(dev) or not (cell := chosen_cell(dev, measure)):
                raise KaldiPyError(f"{dev} is not a scored decode, so it has no best cell")
            return cell, dev
        for name in sorted(("wer", "cer"), key=lambda name: name != measure):
            record = f"{self.directory}/{origin_name(name)}"
            if os.path.exists(record) and (cell := chosen_cell(self.directory, name)):
                origins = (" ".join(row[1:]) for _, row in read_rows(record) if row[0] == "from")
                return cell, next(origins, record)
        return None

    def changed_since_scoring(self) -> list[str]:
        inputs = [f"{self.data}/text"] if self.data else []
        inputs += glob.glob(f"{glob.escape(self.directory)}/lat.*.gz")
        scored = os.path.getmtime(self.reference_path)
        return sorted(p for p in inputs if os.path.exists(p) and os.path.getmtime(p) > scored)

    def lattice_files(self) -> list[str]:
        """None are needed once a decode is scored, and recipes often delete them."""
        gone = self.as_scored and not glob.glob(f"{glob.escape(self.directory)}/lat.*.gz")
        return [] if gone or not self.graph else lattice_files(self.directory)
