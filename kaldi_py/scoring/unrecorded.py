"""Results with no record: Kaldi's, those of a recipe's own script, or an earlier release's.

Nothing says what they were made from, so the best cell is decoded again and compared.
"""

from __future__ import annotations

import os
import re

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.counts import ErrorCounts
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.result_files import (
    RESULTS,
    best_name,
    cell_files,
    hypothesis_name,
    origin_name,
    reference_name,
)
from kaldi_py.recipe.tuning import USUAL_BEAM
from kaldi_py.scoring.measure import printed_rate
from kaldi_py.scoring.result import ScoredDecode, StaleResults
from kaldi_py.scoring.same_words import is_tag_bytes, same_but_for_filters, words_by_key
from kaldi_py.table.inputs import open_file
from kaldi_py.table.text import read_rows, read_text
from kaldi_py.text.formats.kaldi import parse_transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from kaldi_py.recipe.decode_dir import DecodeDir

_COUNTS = re.compile(
    rb"^%WER \S+ \[ \d+ / (\d+), (\d+) ins, (\d+) del, (\d+) sub \]"
    rb"(?:.*\n%SER \S+ \[ (\d+) / (\d+) \]\nScored \d+ sentences, (\d+))?",
    re.MULTILINE,
)
# What recipes' own scripts delete from the hypotheses, the commonest first.
_USUAL_DELETIONS: tuple[Callable[[bytes], bool], ...] = (
    lambda word: word == b"<UNK>",
    lambda word: False,
    lambda word: word.lower() == b"<unk>",
    is_tag_bytes,
)


def _read(path: str) -> bytes:
    return read_text(open_file(path))


def parse_counts(text: bytes) -> ErrorCounts | None:
    """From compute-wer's output. None if it failed."""
    if not (match := _COUNTS.search(text)):
        return None
    words, inserted, deleted, replaced, wrong, sentences, missing = map(int, match.groups(b"0"))
    return ErrorCounts(words, replaced, deleted, inserted, sentences, wrong, missing)


def _totals(counts: ErrorCounts | None) -> tuple[int, int] | None:
    return (counts.errors, counts.words) if counts else None


def stored_grid(decode: str, measure: str) -> dict[Cell, ErrorCounts]:
    """The counts in each `wer_*` or `cer_*` file, in grid order, unchecked."""
    files = cell_files(decode, measure).items()
    found = ((cell, parse_counts(_read(f"{decode}/{name}"))) for cell, name in files)
    return {cell: counts for cell, counts in found if counts}


def _declared_best(decode: str, measure: str, grid: dict[Cell, ErrorCounts]) -> Cell | None:
    """The cell of `best_wer`, unless another script has since written that cell's file."""
    path = f"{decode}/{best_name(measure)}"
    if not os.path.exists(path) or not (line := _read(path).strip()):
        return None
    cell = Cell.from_file_name(os.path.basename(os.fsdecode(line.split()[-1])))
    if cell is None:
        raise KaldiPyError(f"{path}: it does not end in the name of a {measure}_* file")
    counts = parse_counts(line)
    if counts and cell not in grid:
        grid[cell] = counts
    return cell if counts and _totals(counts) == _totals(grid[cell]) else None


class UnrecordedScores(ScoredDecode):
    """Texts come from `scoring_kaldi/`, or from `scoring/` with hypotheses as ids in `*.tra`."""

    is_stored = True

    def __init__(
        self, decode: DecodeDir, measure: str, grid: dict[Cell, ErrorCounts], best: Cell | None
    ) -> None:
        super().__init__(decode, measure, grid)
        if best:
            # A cell that beats the declared best is left over from another run.
            lowest = printed_rate(grid[best])
            self.grid = {cell: each for cell, each in grid.items() if printed_rate(each) >= lowest}
            self.cell = best
        origin = f"{decode.path}/{origin_name(measure)}"
        if os.path.exists(origin):
            origins = (" ".join(row[1:]) for _, row in read_rows(origin) if row[0] == "from")
            self.chosen_on = next(origins, origin)
        name = cell_files(decode.path, measure).get(self.cell)
        command = _read(f"{decode.path}/{name}").partition(b"\n")[0] if name else b""
        shared = b"/scoring/" not in command and os.path.isdir(f"{decode.path}/{RESULTS}")
        self._folder = f"{decode.path}/{RESULTS if shared else 'scoring'}"
        self._is_deleted: Callable[[bytes], bool] | None = None

    @property
    def reference_path(self) -> str:
        return f"{self._folder}/{os.path.basename(reference_name())}"

    def reference(self) -> bytes:
        if os.path.exists(self.reference_path):
            return _read(self.reference_path)
        return self.decode.data().text()

    def _stored_path(self, cell: Cell) -> str | None:
        weight, wip = cell
        names = [hypothesis_name(cell).removeprefix(f"{RESULTS}/"), f"{weight}.{wip}.tra"]
        names += [f"{weight}_{wip}.tra", *([] if cell.penalty else [f"{weight}.tra"])]
        return next(filter(os.path.exists, (f"{self._folder}/{name}" for name in names)), None)

    def _stored_words(self, path: str) -> bytes:
        if not path.endswith(".tra"):
            return _read(path)
        spelling = self.decode.symbols().symbol_bytes
        try:
            return parse_transcripts(_read(path), path).respelled(lambda n: spelling(int(n)), {})
        except ValueError, OverflowError:
            return _read(path)  # A few scripts keep words there.

    def _agrees(self, hypotheses: bytes) -> bool:
        reference = parse_transcripts(self.reference(), self.reference_path)
        counts = Alignment(reference, parse_transcripts(hypotheses, "", reference)).counts
        return _totals(counts) == _totals(self.counts)

    def _as_scored(self, text: bytes) -> bytes:
        """Unfiltered words, less those whose deletion gives the recipe's own count of errors."""

        def without(words: bytes, is_deleted: Callable[[bytes], bool]) -> bytes:
            parsed = parse_transcripts(words, self._folder)
            return parsed.respelled(lambda word: b"" if is_deleted(word) else word, {})

        if self._is_deleted is None:
            path = self._stored_path(self.cell)
            (best,) = [self._stored_words(path)] if path else self.decoded([self.cell])
            fitting = (each for each in _USUAL_DELETIONS if self._agrees(without(best, each)))
            self._is_deleted = next(fitting, None) if self.measure == "wer" else _USUAL_DELETIONS[0]
        if self._is_deleted is None:
            raise KaldiPyError(
                f"{self.decode.path}: the recipe's script filtered its hypotheses in a way that it "
                "did not store; give the filtered texts as files, or score a copy of the decode"
            )
        return without(text, self._is_deleted)

    def hypotheses(self, cells: Sequence[Cell]) -> Iterable[bytes]:
        paths = list(filter(None, map(self._stored_path, cells)))
        best = self._stored_path(self.cell)
        if best and not best.endswith(".tra"):
            if len(paths) == len(cells):
                return map(_read, paths)
            if self.decode.filters().hypothesis_program:
                return super().hypotheses(cells)
        stored = len(paths) == len(cells)
        return map(
            self._as_scored, map(self._stored_words, paths) if stored else self.decoded(cells)
        )

    def _logged_beam(self) -> float:
        weight, wip = self.cell
        log = f"{self._folder}/penalty_{wip}/log/best_path.{weight}.log"
        match = re.search(rb"--beam=(\d+\.?\d*)", _read(log)) if os.path.exists(log) else None
        return float(match[1]) if match else USUAL_BEAM

    def _lattices_agree(self) -> bool:
        """Sets `mbr_beam` to what gives the stored words."""
        decode, path = self.decode, self._stored_path(self.cell)
        if not decode.has_lattices:
            return True
        if not (decode.find_lang() and (path or os.path.exists(self.reference_path))):
            best = f"{decode.path}/{best_name(self.measure)}"
            written = [f"{decode.path}/{n}" for n in cell_files(decode.path, self.measure).values()]
            return not _is_newer(decode.lattice_files(), path or next(iter(written), best))
        for beam in (None, self._logged_beam()):
            self.mbr_beam = beam
            (text,) = self.decoded([self.cell])
            if path is None:
                try:
                    self._as_scored(text)
                    return True
                except KaldiPyError:
                    continue
            stored, filters = self._stored_words(path), decode.filters()
            if filters.hypothesis_program and not path.endswith(".tra"):
                text = filters.hypotheses(text)
            if same_but_for_filters(text, stored, _is_newer(decode.lattice_files(), path)):
                return True
        return False

    def _reference_agrees(self) -> bool:
        data = self.decode.find_data()
        if not (data and os.path.exists(data.text_path) and os.path.exists(self.reference_path)):
            return True
        text, stored = data.filtered_text(self.decode.filters()), self.reference()
        if not self.decode.given_data and words_by_key(text).keys().isdisjoint(
            words_by_key(stored)
        ):
            return True  # The directory's name led to other data.
        return same_but_for_filters(text, stored, _is_newer([data.text_path], self.reference_path))

    def check(self) -> None:
        for name, agrees in (
            ("lattices", self._lattices_agree),
            ("references", self._reference_agrees),
        ):
            if not agrees():
                raise StaleResults(
                    f"{self.decode.path}: its {name} have changed since it was scored, "
                    "as they no longer give the stored words; score it again"
                )


def _is_newer(inputs: list[str], result: str) -> bool:
    return max(map(os.path.getmtime, inputs)) > os.path.getmtime(result)


def unrecorded_result(decode: DecodeDir, measures: list[str]) -> ScoredDecode | None:
    """By the first measure that has a `best_*` file, or else by the first with any cell."""
    grids = {measure: stored_grid(decode.path, measure) for measure in measures}
    bests = {name: _declared_best(decode.path, name, grid) for name, grid in grids.items()}
    scored = [name for name in measures if bests[name]] or [n for n in measures if grids[n]]
    if not scored:
        return None
    result = UnrecordedScores(decode, scored[0], grids[scored[0]], bests[scored[0]])
    result.check()
    return result
