"""One error rate over the grid: its `wer_*` or `cer_*` files, its best cell, and the details."""

from __future__ import annotations

from kaldi_py.echo import echo_line
from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics import bootstrap
from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.counts import kaldi_decimal, wer_line, wer_lines
from kaldi_py.native.parallel import Task
from kaldi_py.scoring import details
from kaldi_py.text.formats.kaldi import parse_transcripts, read_transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.metrics.counts import ErrorCounts
    from kaldi_py.recipe.cells import Cell
    from kaldi_py.recipe.staging import Staging
    from kaldi_py.text.transcripts import Transcripts

RESULTS = "scoring_kaldi"


def reference_name(measure: str) -> str:
    return f"{RESULTS}/test_filt{'.chars' if measure == 'cer' else ''}.txt"


def hypothesis_name(cell: Cell, measure: str = "wer") -> str:
    suffix = ".chars" if measure == "cer" else ""
    return f"{RESULTS}/penalty_{cell.wip}/{cell.lm_weight}{suffix}.txt"


class Outcome:
    """What one measure found. `missing` and `unreferenced` are the keys on one side only."""

    def __init__(self, name: str, grid: dict[Cell, ErrorCounts], best: Cell, line: str) -> None:
        self.name, self.grid, self.best, self.line = name, grid, best, line
        self.counts = grid[best]
        self.missing: list[str] = []
        self.missing_words = 0
        self.unreferenced: list[str] = []
        self.without_speaker: list[str] = []


class Measure:
    """`name` is "wer" or "cer"."""

    def __init__(self, name: str, reference: Transcripts, files: Staging) -> None:
        self.name, self.reference, self._files = name, reference, files
        self.grid: dict[Cell, ErrorCounts] = {}
        self._latest = reference
        path = f"{files.directory}/{reference_name(name)}"
        self._echo = echo_line(
            ["compute-wer", "--text", "--mode=present", f"ark:{path}", "ark,p:-"]
        )

    def parse(self, text: bytes) -> Transcripts:
        """Neighbouring cells share most lines, so each text is read like the one before."""
        name = f"the decode in {self._files.directory}"
        self._latest = parse_transcripts(text, name, self._latest)
        return self._latest

    def add(self, cell: Cell, hypotheses: Transcripts) -> None:
        counts = Alignment(self.reference, hypotheses).counts
        if not counts.words:
            raise KaldiPyError(f"{self.reference.name}: the decoded utterances have no words")
        self.grid[cell] = counts
        self._files.write(cell.file_name(self.name), self._echo + wer_lines(counts))

    def best(self) -> Cell:
        """The first cell with the lowest rate as printed, which is what Kaldi's scripts compare."""
        return min(self.grid, key=lambda cell: float(kaldi_decimal(self.grid[cell].percent)))

    def finish(self, stats: bool, speaker_of: dict[str, str] | None) -> Outcome:
        best = self.best()
        path = f"{self._files.directory}/{best.file_name(self.name)}"
        outcome = Outcome(self.name, self.grid, best, f"{wer_line(self.grid[best])} {path}")
        text_path = self._files.current_path(hypothesis_name(best, self.name))
        hypotheses = read_transcripts(text_path, self._latest)
        absent = self.reference.absent_from(hypotheses)
        outcome.missing = [self.reference.key(index) for index in absent]
        outcome.missing_words = sum(len(self.reference.tokens(index)) for index in absent)
        outcome.unreferenced = [hypotheses.key(n) for n in hypotheses.absent_from(self.reference)]
        if stats:
            self._write_details(outcome, hypotheses, speaker_of)
        self._files.write(f"{RESULTS}/best_{self.name}", outcome.line + "\n")
        return outcome

    def _write_details(
        self, outcome: Outcome, hypotheses: Transcripts, speaker_of: dict[str, str] | None
    ) -> None:
        folder = f"{RESULTS}/{self.name}_details"
        alignment = Alignment(self.reference, hypotheses, gaps_first=False)
        errors, words = alignment.errors_and_words()
        interval = Task(bootstrap.interval_line, errors, words, bootstrap.REPLICATIONS).start()
        per_utterance, operations = details.word_tables(alignment)
        self._files.write(f"{folder}/lmwt", f"{outcome.best.lm_weight}\n")
        self._files.write(f"{folder}/wip", f"{outcome.best.wip}\n")
        self._files.write(f"{folder}/per_utt", per_utterance)
        self._files.write(f"{folder}/ops", operations)
        if speaker_of is None:
            self._files.retire(f"{folder}/per_spk")
        else:
            self._files.write(f"{folder}/per_spk", details.per_speaker_table(alignment, speaker_of))
        outcome.without_speaker = [key for key in alignment.keys() if key not in (speaker_of or ())]
        self._files.write(f"{folder}/{self.name}_bootci", interval.result())
