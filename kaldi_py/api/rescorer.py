"""`kaldi_py.Rescorer`: two language models, loaded once for `Lattice.rescore`."""

from __future__ import annotations

import os
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

from kaldi_py.api.files import Path, load_words
from kaldi_py.errors import KaldiPyError
from kaldi_py.lang.symbols import SymbolTable
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lm.loading import load_ngram_model
from kaldi_py.rescoring.models import NewModel, default_weight
from kaldi_py.rescoring.settings import RescoreSettings


class Rescorer:
    """`old` is the model of the decode. `new` and the options are those of `kaldi_py.rescore`.

    `acoustic_scale` is another way to give `search_lmwt`, as its inverse. `settings` has the
    options with their defaults filled in, and `lacking` counts the words that `new` lacked.
    """

    def __init__(
        self,
        old: Path,
        new: Any,
        words: Path,
        *,
        weight: float | None = None,
        add: bool | None = None,
        mix: Path | Sequence[Path] = (),
        mix_weights: Sequence[float] | None = None,
        effort: int | None = None,
        nbest: int | None = None,
        search_lmwt: float | None = None,
        acoustic_scale: float | None = None,
        keep_case: bool | None = None,
        device: str | None = None,
    ) -> None:
        if acoustic_scale is not None and (search_lmwt is not None or not acoustic_scale > 0):
            raise KaldiPyError("give a positive acoustic_scale= or search_lmwt=, and not both")
        self.weight = default_weight(new) if weight is None else weight
        settings = RescoreSettings(
            weight=self.weight,
            add=add,
            mix=RescoreSettings.names(mix),
            mix_weights=None if mix_weights is None else tuple(mix_weights),
            effort=effort,
            nbest=nbest,
            search_lmwt=1 / acoustic_scale if acoustic_scale else search_lmwt,
            keep_case=keep_case,
            device=device,
        )
        symbols = load_words(words)
        assert symbols
        first = load_ngram_model(os.fspath(old), symbols, as_decoded=True)
        second = NewModel(new, symbols, settings)
        self._symbols, self._method = symbols, second.method(first)
        self.settings = second.settings
        self.lacking: Counter[str] = Counter()

    def _apply(self, lattice: Lattice, symbols: SymbolTable | None) -> tuple[Lattice, SymbolTable]:
        if symbols and symbols.text != self._symbols.text:
            raise KaldiPyError(f"the lattice is of {symbols.name}, not of {self._symbols.name}")
        prepared = self._method.prepare(lattice, [self.weight])
        (rescored,) = self._method.finish([prepared.content], [()], [self.weight])
        if rescored.lattices[0].start < 0 and lattice.start >= 0:
            raise KaldiPyError("the new language model leaves no complete path")
        lacking = {self._symbols.symbol(word): uses for word, uses in rescored.lacking.items()}
        if lacking and not self.lacking:
            named = ", ".join(list(lacking)[:5])
            message = f"the new language model lacks {named}; Rescorer.lacking counts such words"
            warnings.warn(message, stacklevel=3)
        self.lacking.update(lacking)
        return rescored.lattices[0], self._symbols
