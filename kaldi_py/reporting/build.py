"""`kaldi_py.report`: the report of any recogniser's text, or of a decode directory."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.metrics.inputs import read_inputs
from kaldi_py.reporting.diagnosis import Report
from kaldi_py.reporting.measuring import Tuning, all_factors, measure_texts, with_findings
from kaldi_py.reporting.page_file import check_page, write_page
from kaldi_py.text.formats.reading import read_utf8
from kaldi_py.text.settings import TextOptions, TextSettings

if TYPE_CHECKING:
    from typing import Unpack

    from kaldi_py.metrics.inputs import Source

Path = str | os.PathLike[str]


def report(
    *inputs: Source,
    data: Path | None = None,
    graph: Path | None = None,
    by: Path | Iterable[Path] = (),
    keywords: Path | Iterable[str] | None = None,
    lmwt: float | None = None,
    wip: float | None = None,
    params_from: Path | None = None,
    decode_mbr: bool | None = None,
    beam: float | None = None,
    html: Path | None = None,
    lang: str = "en",
    progress: bool = False,
    **options: Unpack[TextOptions],
) -> Report:
    """Say why a system errs. The arguments are those of `kaldi-py report`.

    `inputs` are a decode; or its data, graph and decode directories, to score it afresh; or a
    reference and hypotheses, as files, lists or mappings; or one file that holds both. `keywords`
    is a file or a list. Nothing is written but the page `html`.
    """
    settings, tuning = TextSettings.of(**options), Tuning(lmwt, wip, params_from, decode_mbr, beam)
    check_page(html, lang)
    files = [os.fspath(path) for path in ([by] if isinstance(by, str | os.PathLike) else by)]
    phrases = _keywords(keywords, settings.encoding)
    paths = [os.fspath(each) for each in inputs if isinstance(each, str | os.PathLike)]
    afresh = len(inputs) == len(paths) == 3 and not (data or graph)
    if afresh:
        data, graph = paths[:2]
    elif len(inputs) != 1 and (len(inputs) != 2 or any(map(_is_recipe_folder, paths))):
        raise KaldiPyError("give DECODE, or DATA GRAPH DECODE, or REF HYP")
    if afresh or (len(inputs) == len(paths) == 1 and os.path.isdir(paths[0])):
        from kaldi_py.recipe.decode_dir import DecodeDir
        from kaldi_py.reporting.decode_report import decode_report

        decode = DecodeDir(paths[-1], graph=graph, data=data)
        result = decode_report(decode, settings, tuning, afresh, files, phrases, progress)
    elif graph or tuning != Tuning():
        name = next(n for n, v in {"graph": graph, **tuning._asdict()}.items() if v is not None)
        raise KaldiPyError(f"{option(name)} is for a decode directory")
    else:
        result = _of_texts(inputs, paths, data, settings, files, phrases)
    result.language = lang
    if html is not None:
        write_page(html, result.page())
    return result


def _is_recipe_folder(path: str) -> bool:
    """Unlike a folder with a text for each recording."""
    signs = ("text", "words.txt", "lat.1.gz", "num_jobs", "scoring_kaldi")
    return any(os.path.exists(f"{path}/{name}") for name in signs)


def _keywords(keywords: Path | Iterable[str] | None, encoding: str | None) -> list[str]:
    if not isinstance(keywords, str | os.PathLike):
        return list(keywords or ())
    text = read_utf8(os.fspath(keywords), encoding).decode(errors="surrogateescape")
    if not text.strip():
        raise KaldiPyError(f"{keywords} has no keywords")
    return text.split("\n")


def _of_texts(
    sources: Sequence[Source],
    paths: list[str],
    data: Path | None,
    settings: TextSettings,
    by: list[str],
    keywords: list[str],
) -> Report:
    """A reference named `text` is taken to lie in its data directory."""
    if data is None and paths and os.path.basename(paths[0]) == "text":
        data = os.path.dirname(paths[0]) or "."
    inputs, factors = read_inputs(sources, settings), all_factors(data, by, settings.encoding)
    report = with_findings(
        lambda rules: measure_texts(inputs, rules, factors, keywords), inputs.rules
    )
    report.sources = {"reference": paths[0], "hypothesis": paths[-1]} if paths else {}
    return report
