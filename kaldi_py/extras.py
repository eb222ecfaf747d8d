"""The packages that only some features need."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from kaldi_py.errors import KaldiPyError

_PACKAGES = {
    "draw": "pygraphviz",
    "neural": "torch transformers",
    "openfst": "pynini",
}


class MissingExtra(KaldiPyError):
    @classmethod
    def for_feature(cls, feature: str, extra: str) -> MissingExtra:
        return cls(f"{feature} needs the [{extra}] extra: pip install {_PACKAGES[extra]}")

    def within(self, place: str, key: str | None = None) -> KaldiPyError:
        return self


def import_extra(module: str, extra: str, feature: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtra.for_feature(feature, extra) from error
