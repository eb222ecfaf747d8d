"""Loads a model of whatever kind a name stands for, and checks it against words.txt."""

from __future__ import annotations

import os
import re
from typing import Any

from kaldi_py import log
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.fst.format import read_whole_fst
from kaldi_py.lang.symbols import SymbolTable, read_symbols
from kaldi_py.lm.arpa_model import read_arpa
from kaldi_py.lm.const_arpa import ConstArpaModel, read_const_arpa
from kaldi_py.lm.fst_models import CheapestRouteModel, FstModel
from kaldi_py.lm.interfaces import SentenceModel
from kaldi_py.lm.ngram import NgramModel
from kaldi_py.lm.user_models import import_model, user_model
from kaldi_py.native.source import Source
from kaldi_py.table.inputs import open_file

_FST_FIRST_BYTE, _CONST_ARPA_FIRST_BYTE = 0xD6, 0


def _mismatch(model: str, symbols: SymbolTable, evidence: str) -> KaldiPyError:
    return KaldiPyError(
        f"{model} belongs to another words.txt than {symbols.name}: {evidence}. "
        "Rebuild it on this one, or give the ARPA file, whose words are matched by spelling"
    )


def _shown(symbols: SymbolTable, word: int) -> str:
    return printable(symbols.symbol(word)) if word in symbols else "absent"


def _check_words(model: FstModel | ConstArpaModel, path: str, symbols: SymbolTable) -> None:
    """The ids must exist, and mean what they mean in a words.txt that lies beside the model."""
    beside = os.path.join(os.path.dirname(path), "words.txt")
    own = read_symbols(beside) if os.path.isfile(beside) else symbols
    for word in model.words():
        if word not in symbols:
            raise _mismatch(model.name, symbols, f"it has word id {word}, which the table lacks")
        if word in own and own.symbol_bytes(word) != symbols.symbol_bytes(word):
            evidence = f"id {word} is {_shown(symbols, word)}, but {_shown(own, word)} in {beside}"
            raise _mismatch(model.name, symbols, evidence)


def _read_fst_model(source: Source, path: str, symbols: SymbolTable) -> FstModel:
    fst = read_whole_fst(source)
    if not fst.is_grammar():
        raise KaldiPyError(f"{source.name} rewrites words, so it is no language model")
    for label in fst.silent_inputs():
        if _shown(symbols, label) != "#0" and (label in symbols or "#0" in symbols.ids()):
            evidence = f"it backs off on id {label}, which is {_shown(symbols, label)}, not #0"
            raise _mismatch(source.name, symbols, evidence)
    model = CheapestRouteModel(fst, source.name)
    _check_words(model, path, symbols)
    return model


def _read_const_arpa_model(source: Source, path: str, symbols: SymbolTable) -> ConstArpaModel:
    model = read_const_arpa(source, path)
    for mark, word in (("<s>", model.sentence_start), ("</s>", model.sentence_end)):
        if _shown(symbols, word) != mark and (word in symbols or mark in symbols.ids()):
            evidence = f"its {mark} is id {word}, which is {_shown(symbols, word)}"
            raise _mismatch(model.name, symbols, evidence)
    _check_words(model, path, symbols)
    return model


def _file_in(name: str, preferred: tuple[str, ...]) -> str:
    """A lang directory stands for its model."""
    return next((f"{name}/{file}" for file in preferred if os.path.isfile(f"{name}/{file}")), name)


def load_ngram_model(name: str, symbols: SymbolTable, as_decoded: bool = False) -> NgramModel:
    """G.fst, G.carpa or ARPA, told apart by content.

    With `as_decoded` it gives the costs that a decoder put into lattices: an ARPA file is read as
    its G.fst would be, and neither has a stand-in for words that it lacks.
    """
    path = _file_in(name, ("G.fst", "G.carpa") if as_decoded else ("G.carpa", "G.fst"))
    source = open_file(path)
    if source.peek() == _CONST_ARPA_FIRST_BYTE:
        return _read_const_arpa_model(source, path, symbols)
    if source.peek() != _FST_FIRST_BYTE:
        arpa = read_arpa(source, symbols, as_decoded)
        if arpa.skipped:
            log.warn(arpa.skipped)
        return arpa
    model = _read_fst_model(source, path, symbols)
    if not as_decoded:
        stand_ins = (w for w in model.words() if symbols.symbol_bytes(w).lower() == b"<unk>")
        model.unknown = next(stand_ins, -1)
    return model


def load_mixable(name: str, symbols: SymbolTable) -> NgramModel:
    """A model that gives each word a probability, which G.fst's cheapest route does not."""
    model = load_ngram_model(name, symbols) if is_ngram(name) else None
    if model is None or isinstance(model, FstModel):
        raise KaldiPyError(f"only ARPA files and G.carpa can be mixed, unlike {name}")
    return model


def _is_neural(name: str) -> bool:
    """A mistyped path must not be taken for a name on the Hub."""
    if os.path.exists(name):
        return os.path.isfile(f"{name}/config.json")
    well_formed = re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", name)
    looks_local = os.path.isdir(os.path.dirname(name)) or re.search(r"\.(fst|c?arpa|gz|lm)$", name)
    return bool(well_formed and not looks_local)


def _is_python(name: str) -> bool:
    return not os.path.exists(name) and bool(re.fullmatch(r".+:\w+", name))


def is_ngram(model: Any) -> bool:
    """Whether `load_model` would give an n-gram model."""
    if not isinstance(model, (str, os.PathLike)):
        return isinstance(model, NgramModel)
    return not (_is_python(os.fspath(model)) or _is_neural(os.fspath(model)))


def model_source(name: str) -> str:
    """Where a model's files are: for a name on the Hub, the cached revision, if there is one."""
    if os.path.exists(name) or not _is_neural(name):
        return name
    try:
        from huggingface_hub import try_to_load_from_cache

        config = try_to_load_from_cache(name, "config.json")
    except ImportError, ValueError:  # Loading the model will say what is wrong.
        return name
    return os.path.dirname(config) if isinstance(config, str) else name


def load_model(
    model: Any, symbols: SymbolTable, device: str | None = None, keep_case: bool = False
) -> NgramModel | SentenceModel:
    """A file, a lang directory, a Hugging Face name or folder, `module:function`, or a callable."""
    if isinstance(model, (NgramModel, SentenceModel)):
        return model
    if not isinstance(model, (str, os.PathLike)):
        return user_model(model)
    name = os.fspath(model)
    if _is_python(name):
        return import_model(name)
    if name.endswith(".py"):
        raise KaldiPyError(f"say which of its functions or classes is the model: {name}:NAME")
    if _is_neural(name):
        from kaldi_py.lm.neural.model import NeuralModel
        from kaldi_py.lm.neural.written import is_cased

        return NeuralModel(name, device, keep_case, is_cased(symbols.ids()))
    return load_ngram_model(name, symbols)
