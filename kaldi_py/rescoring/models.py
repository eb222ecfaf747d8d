"""The new model of a rescoring, loaded, and the method by which it is applied."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.lang.symbols import SymbolTable
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.lm.interfaces import PrefixModel, SentenceModel
from kaldi_py.lm.loading import is_ngram, load_mixable, load_model
from kaldi_py.lm.mixing import Mixable, fit_weights, mix_models, mixture_weights
from kaldi_py.lm.ngram import NgramModel
from kaldi_py.lm.replacement import EveryPath, LatticeSearch, Method, NbestLists
from kaldi_py.rescoring import settings as defaults
from kaldi_py.rescoring.settings import RescoreSettings


def default_weight(model: Any) -> float:
    return defaults.NGRAM_WEIGHT if is_ngram(model) else defaults.OTHER_WEIGHT


def _load_first_of_mixture(model: Any, symbols: SymbolTable, settings: RescoreSettings) -> Mixable:
    if is_ngram(model):
        return load_mixable(os.fspath(model), symbols)
    loaded = load_model(model, symbols, settings.device, bool(settings.keep_case))
    if not isinstance(loaded, PrefixModel):
        raise KaldiPyError(f"{loaded.name} scores only whole sentences, so it cannot be mixed")
    return loaded


class NewModel:
    """`settings` has the defaults for the kind of model filled in.

    A mixture without weights is fitted to the `references`, if there are any. A search without an
    LM weight takes `first_pass_lmwt`, which is the best for the old lattices.
    """

    def __init__(
        self,
        model: Any,
        symbols: SymbolTable,
        settings: RescoreSettings,
        references: Iterable[Sequence[str]] | None = None,
        first_pass_lmwt: float | None = None,
    ) -> None:
        self._symbols = symbols
        self.model: NgramModel | SentenceModel
        if settings.mix:
            weights = mixture_weights(1 + len(settings.mix), settings.mix_weights)
            others = [load_mixable(name, symbols) for name in settings.mix]
            first = _load_first_of_mixture(model, symbols, settings)
            if references is not None and settings.mix_weights is None:
                weights = fit_weights([first, *others], symbols, references)
            self.model = mix_models(first, others, weights, symbols)
            settings = replace(settings, mix_weights=weights)
        else:
            self.model = load_model(model, symbols, settings.device, bool(settings.keep_case))
        is_searched = isinstance(self.model, PrefixModel)
        for name in () if is_searched else ("effort", "context"):
            if getattr(settings, name):
                raise KaldiPyError(
                    f"{option(name)} is for a neural model, or one with start, extend and end, "
                    f"unlike {self.model.name}"
                )
        if is_searched and not settings.nbest:
            lmwt = settings.search_lmwt or first_pass_lmwt or defaults.SEARCH_LMWT
            settings = replace(
                settings, effort=settings.effort or defaults.EFFORT, search_lmwt=lmwt
            )
        elif isinstance(self.model, SentenceModel):
            lmwt = settings.search_lmwt or defaults.NBEST_LMWT
            settings = replace(settings, nbest=settings.nbest or defaults.NBEST, search_lmwt=lmwt)
        self.settings = settings

    @property
    def has_unknown_word(self) -> bool:
        return not isinstance(self.model, NgramModel) or self.model.unknown >= 0

    def method(self, old: NgramModel) -> Method:
        settings, adds = self.settings, bool(self.settings.add)
        if isinstance(self.model, NgramModel):
            return EveryPath(old, self.model, self._symbols, adds)
        assert settings.search_lmwt
        common = (old, self.model, self._symbols, adds, Weighting(settings.search_lmwt))
        if settings.effort:
            return LatticeSearch(*common, effort=int(settings.effort))
        return NbestLists(*common, count=int(settings.nbest or defaults.NBEST))
