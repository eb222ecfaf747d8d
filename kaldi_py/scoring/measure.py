"""One error rate over the grid: its `wer_*` or `cer_*` files, its best cell, and the details."""

from __future__ import annotations

from kaldi_py.echo import echo_line
from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics import bootstrap
from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.counts import kaldi_decimal, wer_line, wer_lines
from kaldi_py.native.parallel import Task
from kaldi_py.recipe.result_files import RESULTS, best_name, reference_name
from kaldi_py.scoring import details
from kaldi_py.text.formats.kaldi import parse_transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from kaldi_py.metrics.counts import ErrorCounts
    from kaldi_py.recipe.cells import Cell
    from kaldi_py.recipe.publishing import StepFiles
    from kaldi_py.text.transcripts import Transcripts


def printed_rate(counts: ErrorCounts) -> float:
    return float(kaldi_decimal(counts.percent))


def best_cell(grid: Mapping[Cell, ErrorCounts]) -> Cell:
    """The first cell with the lowest rate as printed, which is what Kaldi's scripts compare."""
    return min(grid, key=lambda cell: printed_rate(grid[cell]))


class Outcome:
    """What one measure found. `missing` and `unreferenced` are the keys on one side only."""

    def __init__(self, name: str, grid: dict[Cell, ErrorCounts], decode: str) -> None:
        self.name, self.grid, self.best = name, grid, best_cell(grid)
        self.counts = grid[self.best]
        self.line = f"{wer_line(self.counts)} {decode}/{self.best.file_name(name)}"
        self.missing: list[str] = []
        self.missing_words = 0
        self.unreferenced: list[str] = []
        self.without_speaker: list[str] = []
        self.mbr_beam: float | None = None
        self.filters: list[str] = []


class Measure:
    """`name` is "wer" or "cer". Without `files`, nothing is written."""

    def __init__(
        self, name: str, reference: Transcripts, decode: str, files: StepFiles | None
    ) -> None:
        self.name, self.reference, self._decode, self._files = name, reference, decode, files
        self.grid: dict[Cell, ErrorCounts] = {}
        self._latest = self._best_hypotheses = reference
        self._best_rate = float("inf")
        self._alignment: Alignment | None = None
        path = f"{decode}/{reference_name(name)}"
        self._echo = echo_line(
            ["compute-wer", "--text", "--mode=present", f"ark:{path}", "ark,p:-"]
        )

    def parse(self, text: bytes) -> Transcripts:
        """Neighbouring cells share most lines, so each text is read like the one before."""
        self._latest = parse_transcripts(text, f"the decode in {self._decode}", self._latest)
        return self._latest

    def add(self, cell: Cell, hypotheses: Transcripts) -> None:
        self._alignment = Alignment(self.reference, hypotheses, like=self._alignment)
        counts = self._alignment.counts
        if not counts.words:
            raise KaldiPyError(f"{self.reference.name}: the decoded utterances have no words")
        self.grid[cell] = counts
        if printed_rate(counts) < self._best_rate:
            self._best_rate, self._best_hypotheses = printed_rate(counts), hypotheses
        if self._files:
            self._files.write(cell.file_name(self.name), self._echo + wer_lines(counts))

    def finish(self, stats: bool, speaker_of: dict[str, str] | None) -> Outcome:
        outcome, hypotheses = Outcome(self.name, self.grid, self._decode), self._best_hypotheses
        absent = self.reference.absent_from(hypotheses)
        outcome.missing = [self.reference.key(index) for index in absent]
        outcome.missing_words = sum(len(self.reference.tokens(index)) for index in absent)
        outcome.unreferenced = [hypotheses.key(n) for n in hypotheses.absent_from(self.reference)]
        if self._files:
            if stats:
                self._write_details(self._files, outcome, speaker_of)
            self._files.write(best_name(self.name), outcome.line + "\n")
        return outcome

    def _write_details(
        self, files: StepFiles, outcome: Outcome, speaker_of: dict[str, str] | None
    ) -> None:
        folder = f"{RESULTS}/{self.name}_details"
        alignment = Alignment(self.reference, self._best_hypotheses, gaps_first=False)
        errors, words = alignment.errors_and_words()
        interval = Task(bootstrap.interval_line, errors, words, bootstrap.REPLICATIONS).start()
        per_utterance, operations = details.word_tables(alignment)
        files.write(f"{folder}/lmwt", f"{outcome.best.lm_weight}\n")
        files.write(f"{folder}/wip", f"{outcome.best.wip}\n")
        files.write(f"{folder}/per_utt", per_utterance)
        files.write(f"{folder}/ops", operations)
        if speaker_of is None:
            files.remove(f"{folder}/per_spk")
        else:
            files.write(f"{folder}/per_spk", details.per_speaker_table(alignment, speaker_of))
        outcome.without_speaker = [key for key in alignment.keys() if key not in (speaker_of or ())]
        files.write(f"{folder}/{self.name}_bootci", interval.result())
