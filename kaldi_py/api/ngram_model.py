"""`kaldi_py.NgramModel`: the probabilities of an n-gram model, or of a mixture of them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from kaldi_py.api.files import Path, load_words
from kaldi_py.errors import KaldiPyError
from kaldi_py.lang.symbols import SymbolTable
from kaldi_py.lm.composite import mixture
from kaldi_py.lm.loading import load_mixable, load_ngram_model
from kaldi_py.lm.mixing import mixture_weights
from kaldi_py.lm.queries import SpelledNgrams
from kaldi_py.rescoring.settings import RescoreSettings
from kaldi_py.table.inputs import open_file


class NgramModel(SpelledNgrams):
    """An ARPA file, a G.carpa, a G.fst or a lang directory, with `mix` interpolated linearly.

    `words` is a words.txt or its directory. ARPA files need none, nor does a model that lies
    beside one. Scores are natural logs. It also has the batched `start`, `extend` and `end`.
    """

    def __init__(
        self,
        model: Path,
        words: Path | None = None,
        *,
        mix: Path | Sequence[Path] = (),
        mix_weights: Sequence[float] | None = None,
    ) -> None:
        names = [os.fspath(model), *RescoreSettings.names(mix)]
        weights = mixture_weights(len(names), mix_weights)
        symbols = load_words(words) or _own_words(names)
        load = load_mixable if mix else load_ngram_model
        super().__init__(mixture([load(name, symbols) for name in names], weights), symbols)


def _own_words(names: list[str]) -> SymbolTable:
    spellings = {b"<eps>": None}
    for name in names:
        listed = [] if os.path.isdir(name) else list(_unigrams(name))
        if not listed:
            folder = name if os.path.isdir(name) else os.path.dirname(name) or "."
            if os.path.isfile(f"{folder}/words.txt") and (symbols := load_words(folder)):
                return symbols
            raise KaldiPyError(
                f"{name} is no ARPA file and has no words.txt beside it; give words="
            )
        spellings |= dict.fromkeys(listed)
    table = b"".join(b"%s %d\n" % (word, number) for number, word in enumerate(spellings))
    return SymbolTable(table, f"the words of {names[0]}")


def _unigrams(name: str) -> Iterator[bytes]:
    """The words of an ARPA file's 1-grams. The reader judges whether the file is sound."""
    with open_file(name) as source:
        is_text, headings = source.peek() not in (0, 0xD6), [b"\\data\\", b"\\1-grams:"]
        while is_text and source.peek() >= 0:
            fields = source.read_line().removeprefix(b"\xef\xbb\xbf").split()
            if headings:
                headings = headings[fields == headings[:1] :]
            elif fields and fields[0].startswith(b"\\"):
                return
            else:
                yield from fields[1:2]
