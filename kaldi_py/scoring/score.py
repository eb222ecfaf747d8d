"""Scores a decode directory, leaving the files of Kaldi's shared WER and CER scripts."""

from __future__ import annotations

import os

from kaldi_py.cluster.launcher import cluster_for
from kaldi_py.errors import KaldiPyError
from kaldi_py.native.parallel import ordered_map
from kaldi_py.progress import Progress
from kaldi_py.recipe.cells import widened
from kaldi_py.recipe.filters import (
    HYPOTHESIS_FILTERS,
    REFERENCE_FILTERS,
    find_filter,
    run_filter,
    spaced_characters,
)
from kaldi_py.recipe.staging import Staging
from kaldi_py.scoring import held_out
from kaldi_py.scoring.lattice_source import lattice_source
from kaldi_py.scoring.measure import Measure, Outcome, hypothesis_name, reference_name
from kaldi_py.table.inputs import open_file
from kaldi_py.table.text import clean_spaces, read_mapping, read_text
from kaldi_py.text.formats.kaldi import parse_transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from kaldi_py.recipe.cells import Cell
    from kaldi_py.scoring.settings import ScoreSettings
    from kaldi_py.text.transcripts import Transcripts

    # Given cells and a progress callback: each cell's unfiltered hypotheses, as Kaldi text.
    HypothesisSource = Callable[[list[Cell], Callable[[int], object]], Iterable[bytes]]

# The last --stage at which Kaldi's scripts still report each measure.
_LAST_STAGE = {"wer": 1, "cer": 3}
_MOST_SEARCH_ROUNDS = 8


def score_decode(data: str, graph: str, decode: str, settings: ScoreSettings) -> list[Outcome]:
    with cluster_for(settings.cmd, decode, "score") as cluster:
        source = lattice_source(graph, decode, settings, cluster)
        return score_hypotheses(data, decode, settings, source)


def score_hypotheses(
    data: str, decode: str, settings: ScoreSettings, source: HypothesisSource
) -> list[Outcome]:
    """An outcome per measure. On an error, the directory is left as it was."""
    reported = [name for name in settings.measures if settings.stage <= _LAST_STAGE[name]]
    speaker_of = None
    if settings.stats and os.path.exists(f"{data}/utt2spk"):
        speaker_of = read_mapping(f"{data}/utt2spk")
    with Staging(decode) as files:
        run = _Run(f"{data}/text", files, settings, source, reported)
        if settings.params_from:
            run.score(held_out.adopt_cells(settings.params_from, reported, files))
        elif reported:
            held_out.forget_origin(reported, files)
            # Kaldi's CER script also leaves word error rates when it decodes.
            names = ["wer", *reported] if settings.stage <= 0 else reported
            run.score(dict.fromkeys(names, settings.cells))
            if settings.search:
                run.search(list(dict.fromkeys(names)))
        for name in os.listdir(decode):
            if name[:4] in ("wer_", "cer_") and len(name) in (5, 6) and name[4:].isdecimal():
                files.retire(
                    name, f"{held_out.SUPERSEDED}/{name}" if settings.params_from else None
                )
        return [run.measures[name].finish(settings.stats, speaker_of) for name in reported]


class _Run:
    def __init__(
        self,
        text_path: str,
        files: Staging,
        settings: ScoreSettings,
        source: HypothesisSource,
        reported: list[str],
    ) -> None:
        self._files, self._settings, self._source = files, settings, source
        self._reported = reported
        self._tokenizer = find_filter("character_tokenizer") if "cer" in reported else None
        self._characters: dict[int, bytes] = {}
        lines = clean_spaces(read_text(open_file(text_path))).split(b"\n")
        program = find_filter(*REFERENCE_FILTERS)
        text = run_filter(program, b"".join([line + b"\n" for line in lines if line.strip()]))
        files.write(reference_name("wer"), text)
        name = f"{text_path} after {program}" if program else text_path
        words = parse_transcripts(text if program else b"\n".join(lines), name)
        self.measures = {"wer": Measure("wer", words, files)}
        if "cer" in reported:
            text = run_filter(self._tokenizer, text) if self._tokenizer else self._split(words)
            files.write(reference_name("cer"), text)
            self.measures["cer"] = Measure("cer", parse_transcripts(text, name), files)

    def _split(self, words: Transcripts) -> bytes:
        encoding = self._settings.encoding
        return words.respelled(lambda word: spaced_characters(word, encoding), self._characters)

    def _word_texts(self, cells: list[Cell]) -> Iterator[bytes]:
        if self._settings.stage > 0:
            return (self._stored_text(cell) for cell in cells)
        total = len(self.measures["wer"].reference)
        with Progress("Scoring", total, self._settings.progress) as progress:
            texts = self._source(cells, progress)
        program = find_filter(*HYPOTHESIS_FILTERS)
        return ordered_map(lambda text: run_filter(program, text), texts, 0 if program else 1)

    def _stored_text(self, cell: Cell) -> bytes:
        path = self._files.current_path(hypothesis_name(cell))
        if not os.path.exists(path):
            raise KaldiPyError(f"{path}: no such file; score with --stage 0 first")
        return read_text(open_file(path))

    def score(self, wanted: dict[str, list[Cell]]) -> None:
        """Add cells to each measure's grid, in one pass over the lattices."""
        cells = list(dict.fromkeys(cell for group in wanted.values() for cell in group))
        tokenizer = self._tokenizer
        texts = ordered_map(
            lambda text: (text, run_filter(tokenizer, text)),
            self._word_texts(cells),
            0 if tokenizer else 1,
        )
        for cell, (text, tokenized) in zip(cells, texts, strict=True):
            if self._settings.stage <= 0:
                self._files.write(hypothesis_name(cell), text)
            words = self.measures["wer"].parse(text)
            if cell in wanted.get("wer", ()):
                self.measures["wer"].add(cell, words)
            if cell in wanted.get("cer", ()):
                characters = tokenized if tokenizer else self._split(words)
                self._files.write(hypothesis_name(cell, "cer"), characters)
                self.measures["cer"].add(cell, self.measures["cer"].parse(characters))

    def search(self, names: list[str]) -> None:
        """Grow and refine the grid for as long as that finds a better cell."""
        measures = [self.measures[name] for name in self._reported]
        for _ in range(_MOST_SEARCH_ROUNDS):
            # New cells come last, so the best changes only if one of them is better.
            best = [measure.best() for measure in measures]
            tried = measures[0].grid
            if cells := [cell for cell in widened(best, tried) if cell not in tried]:
                self.score(dict.fromkeys(names, cells))
            if best == [measure.best() for measure in measures]:
                return
