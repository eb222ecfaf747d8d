"""Keeps the surest hypotheses of a decode, or the references that its lattices bear out."""

from __future__ import annotations

import os
from bisect import bisect_right
from itertools import accumulate
from typing import TYPE_CHECKING, Literal

from kaldi_py.cluster.launcher import IN_PROCESS
from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.publishing import Publication
from kaldi_py.recipe.record import RECORD, fingerprints, read_record
from kaldi_py.transcription.labels import check_labels
from kaldi_py.transcription.recordings import Recordings
from kaldi_py.transcription.selection.result import Candidate, Selection, total_seconds
from kaldi_py.transcription.selection.subset import subset_files
from kaldi_py.transcription.transcribe import cluster_beside, transcribe
from kaldi_py.transcription.transcript import name_some
from kaldi_py.transcription.units import check_unit

if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

    from kaldi_py.recipe.data_dir import DataDir
    from kaldi_py.transcription.calibration import Calibration
    from kaldi_py.transcription.transcript import Transcript

    Path = str | os.PathLike[str]

_STEP = "select"
# Kaldi allows none of these in a `text`.
_RESERVED = frozenset((b"<s>", b"</s>", b"#0"))


def select(
    decode: Path,
    data: Path,
    output: Path | None = None,
    *,
    min_confidence: float | None = None,
    hours: float | None = None,
    max_oracle_wer: float | None = None,
    drop_worst: int | None = None,
    unit: Literal["word", "char"] | None = None,
    graph: Path | None = None,
    lmwt: float | None = None,
    wip: float | None = None,
    params_from: Path | None = None,
    decode_mbr: bool | None = None,
    beam: float | None = None,
    calibration: Path | Calibration | None = None,
    cmd: str = IN_PROCESS,
    progress: bool = False,
) -> Selection:
    """Choose among the utterances of `data`, as `kaldi-py select` does, and write them to `output`.

    `min_confidence` and `hours` keep the surest hypotheses. `max_oracle_wer`, in percent, and
    `drop_worst` instead drop the references that are furthest from every path of their lattices.
    Those errors count the `unit`, which by default is "char" for Chinese and the like.
    """
    limits = {
        "min_confidence": min_confidence,
        "hours": hours,
        "max_oracle_wer": max_oracle_wer,
        "drop_worst": drop_worst,
    }
    by = _criterion(limits)
    check_unit(unit)
    if unit and by != "oracle":
        raise KaldiPyError(f"{option('unit')} is for oracle errors; a confidence is of words")
    folder = None if output is None else os.fspath(output)
    directory = DecodeDir(decode, graph=graph, data=data)
    directory.lattice_files()
    if folder is not None:
        _require_new(folder)
    source = directory.data()
    lengths = {key: each.seconds for key, each in Recordings(source).segments.items()}
    if by == "oracle":
        if any(
            each is not None for each in (lmwt, wip, params_from, decode_mbr, beam, calibration)
        ):
            raise KaldiPyError("oracle errors depend on no weights and no calibration; give none")
        ranked, counted, warnings = _by_oracle(directory, unit, lengths, cmd, progress)
        count = _count_borne_out(ranked, max_oracle_wer, drop_worst)
    else:
        transcript = transcribe(
            decode,
            graph=graph,
            lmwt=lmwt,
            wip=wip,
            params_from=params_from,
            decode_mbr=decode_mbr,
            beam=beam,
            calibration=calibration,
            join_pieces=False,
            times=None if hours and not (lengths and all(lengths.values())) else False,
            competitors=False,
            cmd=cmd,
            progress=progress,
        )
        ranked, warnings = _by_confidence(transcript, source, lengths)
        counted, count = "word", _count_sure(ranked, source, min_confidence, hours)
    selection = Selection(by, counted, ranked[:count], ranked[count:][::-1], folder, warnings)
    if folder is not None:
        _publish(selection, folder, directory, limits)
    return selection


def _criterion(limits: Mapping[str, float | None]) -> str:
    given = {name: value for name, value in limits.items() if value is not None}
    for name, value in given.items():
        if not 0 <= value <= (1 if name == "min_confidence" else 1e9):
            raise KaldiPyError(f"{option(name)} cannot be {value:g}")
    kinds = {"confidence" if name in ("min_confidence", "hours") else "oracle" for name in given}
    if len(kinds) != 1:
        raise KaldiPyError(
            "give {} or {} to keep sure hypotheses, or else {} or {} to drop doubtful "
            "references".format(*map(option, limits))
        )
    return kinds.pop()


def _require_new(folder: str) -> None:
    """Features may have been made in an earlier selection, so only a killed run's is replaced."""
    if not os.path.lexists(folder):
        return
    if os.path.isdir(folder):
        step = read_record(folder).get(_STEP)
        left = {RECORD, *step.files} if step and not step.finished else set()
        if all(name in left or name.startswith(".kaldi-py-") for name in os.listdir(folder)):
            return
    raise KaldiPyError(f"{folder} exists; name a new directory for the selection, or remove it")


def _unmatched(decoded: Collection[str], listed: Collection[str], data: DataDir) -> list[str]:
    """Warn of the utterances that one side lacks. Refuse the data of another decode."""
    unlisted = sorted(key for key in decoded if key not in listed)
    if len(unlisted) == len(decoded):
        raise KaldiPyError(
            f"{data.path} has none of the decode's utterances, such as "
            f"'{printable(min(decoded, default=''))}'"
        )
    undecoded = sorted(key for key in listed if key not in decoded)
    notes = (("no lattice for {} of {}", undecoded), ("{} of the decode are not in {}", unlisted))
    return [f"{note.format(name_some(keys), data.path)}; left out" for note, keys in notes if keys]


def _listed_keys(data: DataDir, lengths: Mapping[str, float | None]) -> Collection[str]:
    if keys := data.speakers() or lengths:
        return keys.keys()
    raise KaldiPyError(f"{data.path} has no utt2spk, so it is not a data directory")


def _by_confidence(
    transcript: Transcript, data: DataDir, lengths: Mapping[str, float | None]
) -> tuple[list[Candidate], list[str]]:
    listed = _listed_keys(data, lengths)
    warnings = _unmatched({each.key for each in transcript.utterances}, listed, data)
    candidates = []
    for each in transcript.utterances:
        if each.key in listed:
            words = [word for word in each.tokens() if word not in _RESERVED]
            text = b" ".join(words).decode(errors="surrogateescape")
            seconds = lengths.get(each.key) or each.seconds or None
            confidence = each.confidence if words else None
            candidates.append(Candidate(each.key, text, len(words), seconds, confidence))
    # Of equally sure utterances, the longer has more to teach.
    candidates.sort(
        key=lambda each: (each.confidence is None, -(each.confidence or 0), -each.words)
    )
    return candidates, transcript.warnings + warnings


def _count_sure(
    ranked: list[Candidate], data: DataDir, min_confidence: float | None, hours: float | None
) -> int:
    least = min_confidence or 0
    sure = [each for each in ranked if each.confidence is not None and each.confidence >= least]
    if hours is None:
        return len(sure)
    if total_seconds(sure) is None:
        raise KaldiPyError(
            f"{option('hours')} needs the utterances' lengths; "
            f"run utils/data/get_utt2dur.sh {data.path}"
        )
    return bisect_right(list(accumulate(each.seconds or 0 for each in sure)), hours * 3600 + 1e-6)


def _by_oracle(
    decode: DecodeDir,
    unit: str | None,
    lengths: Mapping[str, float | None],
    cmd: str,
    progress: bool,
) -> tuple[list[Candidate], str, list[str]]:
    from kaldi_py.transcription.selection.oracles import closest_paths, read_texts, usual_unit

    data = decode.data()
    texts = read_texts(data.text_path)
    unit = unit or usual_unit(texts)
    if check_labels(decode).are_phones:
        raise KaldiPyError(f"{decode.path} has lattices of phones, which no transcript matches")
    listed = texts.keys() & (data.speakers() or texts).keys()
    with cluster_beside(decode, cmd, _STEP) as cluster:
        closest = closest_paths(decode, texts, unit, cluster, progress)
        warnings = _unmatched(closest, listed, data)
    candidates = [
        Candidate(key, texts[key], path.words, lengths.get(key), None, path.errors, path.text)
        for key, path in sorted(closest.items())
        if path and key in listed
    ]
    candidates.sort(key=lambda each: (each.oracle_wer, each.oracle_errors))
    return candidates, unit, warnings


def _count_borne_out(ranked: list[Candidate], max_wer: float | None, worst: int | None) -> int:
    """An utterance with no error is never among the worst."""
    count = len(ranked) - min(int(worst or 0), sum(bool(each.oracle_errors) for each in ranked))
    return sum(max_wer is None or each.oracle_wer <= max_wer for each in ranked[:count])


def _publish(
    selection: Selection, folder: str, decode: DecodeDir, limits: Mapping[str, float | None]
) -> None:
    if not selection.kept:
        best = selection.dropped[-1]
        figure = f"an oracle {selection.rate_name} of {best.oracle_wer:.2f}"
        if selection.by == "confidence":
            figure = f"a confidence of {best.confidence or 0:.4f}"
        raise KaldiPyError(f"no utterance is left, so nothing was written; the best has {figure}")
    with Publication(folder, create=True) as publication:
        _require_new(folder)
        files = publication.step(_STEP, _STEP)
        files.step.settings = dict(limits)
        files.step.inputs = {"lattices": fingerprints(decode.lattice_files())}
        files.step.outcome = {"utterances": len(selection.kept), "hours": selection.hours}
        for name, content in subset_files(decode.data(), {c.key: c.text for c in selection.kept}):
            files.write(name, content)
