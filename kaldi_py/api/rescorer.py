"""`kaldi_py.Rescorer`: two language models, loaded once for `Lattice.rescore`."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Callable

from kaldi_py.api.files import Path, load_words
from kaldi_py.errors import KaldiPyError
from kaldi_py.lang.symbols import SymbolTable
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lm.loading import load_model, load_ngram_model
from kaldi_py.lm.ngram import NgramModel
from kaldi_py.lm.replacement import NbestSwap, NgramSwap, Swapped


class Rescorer:
    """`old` is the model of the decode; `new` is anything that `kaldi-py rescore` takes, or a
    function from a list of words to a natural-log probability.

    `weight` is the new model's share. A neural model or a function sees only the `nbest` word
    sequences that are best at `acoustic_scale`. `lacking` counts the words that `new` lacked.
    """

    def __init__(
        self,
        old: Path,
        new: Path | Callable[[list[str]], float],
        words: Path,
        *,
        weight: float = 1.0,
        nbest: int = 50,
        acoustic_scale: float = 0.1,
        device: str | None = None,
    ) -> None:
        if not (0 <= weight <= 1 and nbest >= 1 and acoustic_scale > 0):
            raise KaldiPyError("weight must be from 0 to 1, and nbest and acoustic_scale positive")
        symbols = load_words(words)
        assert symbols
        self._symbols, self._weight = symbols, weight
        self.lacking: Counter[str] = Counter()
        first = load_ngram_model(str(old), symbols, as_decoded=True)
        second = load_model(new, symbols, device)
        self._swap: NgramSwap | NbestSwap = (
            NgramSwap(first, second, symbols)
            if isinstance(second, NgramModel)
            else NbestSwap(first, second, symbols, nbest, 1 / acoustic_scale)
        )

    def _swapped(self, lattice: Lattice) -> Swapped:
        if isinstance(self._swap, NgramSwap):
            return self._swap(lattice, self._weight)
        return self._swap([self._swap.shortlist(lattice)], self._weight)[0]

    def _apply(self, lattice: Lattice, symbols: SymbolTable | None) -> tuple[Lattice, SymbolTable]:
        if symbols and symbols.text != self._symbols.text:
            raise KaldiPyError(f"the lattice is of {symbols.name}, not of {self._symbols.name}")
        swapped = self._swapped(lattice)
        lacking = {self._symbols.symbol(word): uses for word, uses in swapped.lacking.items()}
        named = ", ".join(list(lacking)[:5])
        if swapped.lattice.start < 0 and lattice.start >= 0:
            cause = f", since it lacks {named}" if lacking else ""
            raise KaldiPyError(f"the new language model leaves no complete path{cause}")
        if lacking and not self.lacking:
            message = f"the new language model lacks {named}; Rescorer.lacking counts such words"
            warnings.warn(message, stacklevel=3)
        self.lacking.update(lacking)
        return swapped.lattice, self._symbols
