"""`kaldi_py.compare`: two systems on the same utterances, be they decodes, files or lists."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.metrics.comparison import Comparison
from kaldi_py.metrics.inputs import read_inputs
from kaldi_py.recipe.record import fingerprint
from kaldi_py.reporting.results.finding import is_decode
from kaldi_py.reporting.results.systems import DecodedSystem, common_reference
from kaldi_py.table.text import read_mapping
from kaldi_py.text.formats.reading import OneSided, read_utf8
from kaldi_py.text.inputs.detection import detect_format
from kaldi_py.text.settings import TextOptions, TextSettings

if TYPE_CHECKING:
    from typing import Unpack

    from kaldi_py.metrics.inputs import Inputs, Source
    from kaldi_py.scoring.nist.result import NistScores

Path = str | os.PathLike[str]


def compare(
    a: Source,
    b: Source,
    *,
    ref: Source | None = None,
    utt2spk: Path | Mapping[str, str] | None = None,
    graph: Path | Sequence[Path] | None = None,
    params_from: Path | Sequence[Path] | None = None,
    lmwt: float | None = None,
    wip: float | None = None,
    decode_mbr: bool | None = None,
    beam: float | None = None,
    html: Path | None = None,
    lang: str = "en",
    **options: Unpack[TextOptions],
) -> Comparison:
    """Tells whether system `b` is better than `a`. The options are those of `kaldi-py compare`.

    A string is a path. Systems held in lists or mappings need a `ref` of the same kind. `graph`
    and `params_from` name one directory for both decodes, or one for each.

    >>> compare(["the hat sat"], ["the cat sat"], ref=["the cat sat"]).b.percent
    0.0
    """
    settings = TextSettings.of(**options)
    if html is not None:
        from kaldi_py.reporting.page_file import check_page, write_page

        check_page(html, lang)
    choices: dict[str, Any] = {"lmwt": lmwt, "wip": wip, "decode_mbr": decode_mbr, "beam": beam}
    places = zip(
        (a, b), _for_each(graph, "graph"), _for_each(params_from, "params_from"), strict=True
    )
    decodes = [
        DecodedSystem(os.fspath(source), settings, graph=words, params_from=dev, **choices)
        if isinstance(source, str | os.PathLike) and is_decode(source)
        else None
        for source, words, dev in places
    ]
    choices |= {"graph": graph, "params_from": params_from}
    if not any(decodes) and (given := [name for name, v in choices.items() if v is not None]):
        raise KaldiPyError(
            f"{option(given[0])} is for decode directories, and neither system is one"
        )
    inputs = _inputs(ref, [a, b], decodes, settings)
    comparison = Comparison(inputs)
    comparison.origins = [decode.origin if decode else None for decode in decodes]
    if isinstance(utt2spk, Mapping):
        comparison.add_speakers({str(key): name for key, name in utt2spk.items()}, "utt2spk")
    elif utt2spk:
        comparison.add_speakers(read_mapping(os.fspath(utt2spk)), os.fspath(utt2spk))
    else:
        _add_known_speakers(comparison, inputs, ref, decodes)
    if html is not None:
        from kaldi_py.reporting.render.comparison_page import comparison_page

        write_page(html, comparison_page(comparison, lang))
    return comparison


def _for_each(given: Path | Sequence[Path] | None, name: str) -> list[Path | None]:
    paths = [given] if given is None or isinstance(given, str | os.PathLike) else list(given)
    if len(paths) not in (1, 2):
        raise KaldiPyError(f"give {option(name)} once for both systems, or once for each")
    return [paths[0], paths[-1]]


def _inputs(
    ref: Source | None,
    sources: list[Source],
    decodes: list[DecodedSystem | None],
    settings: TextSettings,
) -> Inputs:
    systems = list(zip(sources, decodes, strict=True))
    timed = [decode.nist for decode in decodes if decode and decode.nist]
    if timed and (ref is None or _is_stm(ref)):
        return _timed_inputs(ref, systems, timed, settings)
    if ref is not None:
        return read_inputs([ref, *(d.hypotheses if d else s for s, d in systems)], settings)
    references, hypotheses = [], []
    groups: dict[str, dict[str, str]] = {}
    for source, decode in systems:
        if decode:
            references.append(decode.reference())
            hypotheses.append(decode.hypotheses)
            continue
        if not isinstance(source, str | os.PathLike):
            raise KaldiPyError(f"give the references as {option('ref')}")
        try:
            own = read_inputs([source], settings._replace(glm=None))
        except OneSided:
            raise KaldiPyError(
                f"{source} is not a decode directory and holds no references; give {option('ref')}"
            ) from None
        references.append(own.reference)
        hypotheses += own.hypotheses
        groups |= own.groups
    inputs = read_inputs([common_reference(references), *hypotheses], settings.for_transcripts())
    inputs.groups |= groups
    return inputs


def _is_stm(ref: Source) -> bool:
    if not (isinstance(ref, str | os.PathLike) and os.path.isfile(ref)):
        return False
    return detect_format(read_utf8(os.fspath(ref)), os.fspath(ref), True) == "stm"


def _timed_inputs(
    ref: Source | None,
    systems: list[tuple[Source, DecodedSystem | None]],
    timed: list[NistScores],
    settings: TextSettings,
) -> Inputs:
    """Pair CTMs with the STM of the decodes that were scored the NIST way."""
    for _, decode in systems:
        if decode and not decode.nist:
            raise KaldiPyError(
                f"{timed[0].decode.path} was scored against an STM and {decode.decode.path} was "
                f"not; score both in the same way, or give their text as {option('ref')}"
            )
    files = [(each.stm_path, each.with_glm(settings).glm or "") for each in timed]
    marks = {tuple(fingerprint(os.fspath(path)) for path in pair) for pair in files}
    if ref is None and len(marks) > 1:
        raise KaldiPyError(
            f"{files[0][0]} and {files[1][0]} or their rules differ; choose with {option('ref')}"
        )
    sides = [decode.ctm() if decode else source for source, decode in systems]
    return read_inputs([ref or files[0][0], *sides], timed[0].with_glm(settings))


def _add_known_speakers(
    comparison: Comparison, inputs: Inputs, ref: Source | None, decodes: list[DecodedSystem | None]
) -> None:
    """From the files themselves, from beside a Kaldi `text`, or from a decode's data."""
    keys = [utterance.key for utterance in comparison.utterances]
    speaker_of = inputs.groups.get("speaker", {})
    if isinstance(ref, str | os.PathLike) and os.path.basename(ref) == "text":
        beside = os.path.join(os.path.dirname(ref), "utt2spk")
        speaker_of = read_mapping(beside) if os.path.exists(beside) else speaker_of
    for decode in filter(None, decodes):
        speaker_of = speaker_of or decode.speakers(keys)
    if all(key in speaker_of for key in keys):
        comparison.add_speakers(speaker_of, "utt2spk")
