"""Scores hypotheses at each cell of a grid, by words and by characters."""

from __future__ import annotations

from kaldi_py.native.parallel import ordered_map
from kaldi_py.progress import Progress
from kaldi_py.recipe.cells import search_rounds
from kaldi_py.recipe.filters import spaced_characters
from kaldi_py.recipe.result_files import hypothesis_name, reference_name
from kaldi_py.scoring.measure import Measure, Outcome, best_cell
from kaldi_py.text.formats.kaldi import parse_transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from kaldi_py.recipe.cells import Cell
    from kaldi_py.recipe.data_dir import DataDir
    from kaldi_py.recipe.filters import Filters
    from kaldi_py.recipe.publishing import StepFiles
    from kaldi_py.scoring.lattice_source import HypothesisSource
    from kaldi_py.scoring.settings import ScoreSettings
    from kaldi_py.text.transcripts import Transcripts

# The last --stage at which Kaldi's scripts still report each measure.
_LAST_STAGE = {"wer": 1, "cer": 3}


class Sweep:
    """One run over the grid. `decode` is the path that results name, and `files` takes them.

    Above stage 0 the source's texts are those that an earlier run stored, so already filtered.
    """

    def __init__(
        self,
        decode: str,
        data: DataDir,
        filters: Filters,
        settings: ScoreSettings,
        source: HypothesisSource,
        files: StepFiles | None = None,
    ) -> None:
        self._filters, self._settings, self._source, self._files = filters, settings, source, files
        self._reported = [m for m in settings.measures if settings.stage <= _LAST_STAGE[m]]
        self._speaker_of = data.speakers() if files and settings.stats else None
        self._tokenizes = bool(filters.tokenizer) and "cer" in self._reported
        self._characters: dict[int, bytes] = {}
        program = filters.reference_program
        name = f"{data.text_path} after {program}" if program else data.text_path
        text = data.filtered_text(filters)
        self._write(reference_name("wer"), text)
        # A message about a line should count the blank ones too.
        words = parse_transcripts(text if program else data.text(), name)
        self.measures = {"wer": Measure("wer", words, decode, files)}
        if "cer" in self._reported:
            text = filters.characters(text) if self._tokenizes else self._split(words)
            self._write(reference_name("cer"), text)
            self.measures["cer"] = Measure("cer", parse_transcripts(text, name), decode, files)

    def run(self) -> list[Outcome]:
        """An outcome for each measure that is reported."""
        settings, reported = self._settings, self._reported
        if settings.frozen_cells:
            self._score({name: [settings.frozen_cells[name]] for name in reported})
        elif reported:
            # Kaldi's CER script also leaves word error rates when it decodes.
            names = list(dict.fromkeys(["wer", *reported] if settings.stage <= 0 else reported))
            self._score(dict.fromkeys(names, settings.cells))
            if settings.search:
                self._search(names)
        outcomes = [
            self.measures[name].finish(settings.stats, self._speaker_of) for name in reported
        ]
        for outcome in outcomes:
            outcome.mbr_beam, outcome.filters = settings.mbr_beam, self._filters.programs
        return outcomes

    def _write(self, name: str, content: bytes) -> None:
        if self._files:
            self._files.write(name, content)

    def _split(self, words: Transcripts) -> bytes:
        encoding = self._settings.encoding
        return words.respelled(lambda word: spaced_characters(word, encoding), self._characters)

    def _word_texts(self, cells: list[Cell]) -> Iterable[bytes]:
        total = len(self.measures["wer"].reference)
        with Progress("Scoring", total, self._settings.progress) as progress:
            return self._source(cells, progress)

    def _finish_text(self, entry: tuple[Cell, bytes]) -> tuple[Cell, bytes, bytes]:
        """What other threads can do for a cell: filter its words, store them, and tokenize them."""
        cell, text = entry
        if self._settings.stage <= 0:
            text = self._filters.hypotheses(text)
            self._write(hypothesis_name(cell), text)
        return cell, text, self._filters.characters(text) if self._tokenizes else b""

    def _score(self, wanted: dict[str, list[Cell]]) -> None:
        """Add cells to each measure's grid, in one pass over the lattices."""
        cells = list(dict.fromkeys(cell for group in wanted.values() for cell in group))
        texts = zip(cells, self._word_texts(cells), strict=True)
        for cell, text, tokenized in ordered_map(self._finish_text, texts):
            words = self.measures["wer"].parse(text)
            if cell in wanted.get("wer", ()):
                self.measures["wer"].add(cell, words)
            if cell in wanted.get("cer", ()):
                characters = tokenized if self._tokenizes else self._split(words)
                self._write(hypothesis_name(cell, "cer"), characters)
                self.measures["cer"].add(cell, self.measures["cer"].parse(characters))

    def _search(self, names: list[str]) -> None:
        """Grow and refine the grid for as long as that finds a better cell."""
        grids = [self.measures[name].grid for name in self._reported]
        # New cells come last, so the best changes only if one of them is better.
        for cells in search_rounds(lambda: list(map(best_cell, grids)), grids[0]):
            self._score(dict.fromkeys(names, cells))
