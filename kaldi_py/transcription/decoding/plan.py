"""Transcribes lattice files, on all usable cores or as a job for each."""

from __future__ import annotations

from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.lang.lexicon import read_align_lexicon
from kaldi_py.lang.symbols import read_symbols
from kaldi_py.native.parallel import usable_cores
from kaldi_py.progress import Progress
from kaldi_py.recipe.lattice_files import duplicate_error
from kaldi_py.scoring.grid import share_out
from kaldi_py.table.reader import key_bytes
from kaldi_py.transcription.decoding.transcriber import Transcriber

if TYPE_CHECKING:
    from kaldi_py.cluster.jobs import Cluster
    from kaldi_py.lang.lexicon import AlignLexicon
    from kaldi_py.lattice.weighting import Weighting
    from kaldi_py.transcription.decoding.word_times import TimeSource, WordTimer
    from kaldi_py.transcription.utterance import TranscribedUtterance


class Plan(NamedTuple):
    """All that a job needs to know, as plain data.

    Words are chosen at `weighting`, by minimum Bayes risk if there is an `mbr_beam`. Posteriors
    come from `posterior_weighting`, which differs when a calibration was fitted at another.
    """

    symbols: str
    weighting: Weighting
    posterior_weighting: Weighting
    mbr_beam: float | None
    times: TimeSource | None
    encoding: str | None
    confidences: bool
    competitors: bool


def _timer(source: TimeSource, lexicon: AlignLexicon | None) -> WordTimer:
    from kaldi_py.transcription.decoding.word_times import WordTimer

    if source.lexicon and lexicon is None:
        lexicon = read_align_lexicon(source.lexicon)
    return WordTimer(source, lexicon if source.lexicon else None)


def _transcribe_files(
    plan: Plan, paths: list[str], lexicon: AlignLexicon | None = None, progress: bool = False
) -> list[list[TranscribedUtterance]]:
    """Return each file's utterances, in no order."""
    symbols = read_symbols(plan.symbols)
    timer = _timer(plan.times, lexicon) if plan.times else None
    shares = [Transcriber(plan, symbols, timer) for _ in range(usable_cores())]
    with Progress("Transcribing", None, progress) as advance:
        share_out(paths, shares, advance)
    return [
        [utterance for share in shares for utterance in share.utterances.get(file, ())]
        for file in range(len(paths))
    ]


def _transcribe_on(
    cluster: Cluster, plan: Plan, paths: list[str]
) -> list[list[TranscribedUtterance]]:
    from kaldi_py.cluster.parts import Job

    shared = [plan.symbols, *(plan.times.files if plan.times else [])]
    jobs = [Job(_transcribe_files, (plan, [path]), [path, *shared]) for path in paths]
    return [utterances for (utterances,) in cluster.run(jobs)]


def carry_out(
    plan: Plan,
    paths: list[str],
    cluster: Cluster | None,
    lexicon: AlignLexicon | None,
    progress: bool,
) -> list[TranscribedUtterance]:
    """Return the utterances sorted by key, with times from each one's own start.

    `lexicon` is the plan's, if that has been read already.
    """
    if cluster:
        files = _transcribe_on(cluster, plan, paths)
    else:
        files = _transcribe_files(plan, paths, lexicon, progress)
    path_of_key: dict[str, str] = {}
    for path, utterances in zip(paths, files, strict=True):
        for utterance in utterances:
            if utterance.key in path_of_key:
                raise duplicate_error(utterance.key, path, path_of_key[utterance.key])
            path_of_key[utterance.key] = path
    everything = [utterance for utterances in files for utterance in utterances]
    is_ascii = all(map(str.isascii, path_of_key))
    everything.sort(key=attrgetter("key") if is_ascii else lambda each: key_bytes(each.key))
    return everything
