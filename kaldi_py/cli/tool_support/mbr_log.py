"""The log lines that the minimum Bayes risk tools share."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import ratio
from kaldi_py.lattice.posterior.confusion import ConfusionNetwork
from kaldi_py.native.numbers import to_float32


class RiskLog:
    def __init__(self) -> None:
        self._lattices = self._words = 0
        self._risk = 0.0

    def add(self, key: str, network: ConfusionNetwork, num_words: int) -> None:
        if not network.has_path:
            log.warn(f"The lattice of utterance {key} has no complete path, so it has no words")
        self._lattices += 1
        self._words += num_words
        self._risk = to_float32(self._risk + network.risk)

    def finish(self, opening: str) -> int:
        """Log the totals and return the exit status."""
        per_sentence = to_float32(ratio(self._risk, self._lattices))
        per_word = to_float32(ratio(self._risk, self._words))
        log.info(f"Done {self._lattices} lattices.")
        log.info(
            f"{opening} Bayes Risk per sentence is {per_sentence:g} and per word, {per_word:g}"
        )
        return 0 if self._lattices else 1
