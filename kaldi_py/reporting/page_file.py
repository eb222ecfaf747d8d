"""The file that a page is written to. Loading this costs less than loading the templates."""

from __future__ import annotations

import os

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.recipe.outputs import OutputKind, check_output, write_output

LANGUAGES = ("en", "zh")
_PAGE = OutputKind("a report page", rb'.*<meta name="generator" content="kaldi_py ', signed=True)


def check_page(html: str | os.PathLike[str] | None, language: str) -> None:
    """Refuses, before the work begins, a page that could not be written after it."""
    if language not in LANGUAGES:
        raise KaldiPyError(f"{option('lang')} must be {' or '.join(LANGUAGES)}, not '{language}'")
    if html is not None:
        check_output(os.fspath(html), _PAGE)


def write_page(html: str | os.PathLike[str], page: bytes) -> None:
    write_output(os.fspath(html), page, _PAGE)
