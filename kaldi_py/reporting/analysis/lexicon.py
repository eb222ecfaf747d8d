"""Lists of words, brought to the units that the report counts: a lexicon, or keywords."""

from __future__ import annotations

from collections.abc import Iterable

from kaldi_py.errors import KaldiPyError
from kaldi_py.lang.symbols import read_symbols
from kaldi_py.reporting.analysis.utterances import spelled
from kaldi_py.reporting.decodes import Decode
from kaldi_py.text.rules import TextRules
from kaldi_py.text.transcripts import Transcripts


def _units(text: bytes, name: str, rules: TextRules) -> Iterable[list[str]]:
    """Those of each line, after its key."""
    if rules.unit != "word" or rules.normalisation():
        from kaldi_py.text.normalise.pipeline import normalised

        entries = Transcripts(text, name)
        text = normalised((entries, entries), rules)[0].text
    rows = (line.split() for line in text.split(b"\n"))
    return ([spelled(unit) for unit in row[1:]] for row in rows if row)


def keyword_units(keywords: Iterable[str], rules: TextRules) -> dict[str, str]:
    """Each keyword's units, joined by spaces, and its text."""
    texts = [" ".join(phrase.split()) for phrase in keywords]
    lines = "".join(f"{number} {text}\n" for number, text in enumerate(texts))
    units = _units(lines.encode(errors="surrogateescape"), "the keywords", rules) if texts else ()
    found = {" ".join(each): text for each, text in zip(units, texts, strict=True) if each}
    if texts and not found:
        raise KaldiPyError("nothing is left of the keywords after normalisation")
    return found


def read_lexicon(decode: Decode, rules: TextRules) -> dict[int, list[str]]:
    """The units of each word id. The recipe's filter may drop a word, and `rules` may split it."""
    path = f"{decode.graph}/words.txt"
    symbols = read_symbols(path)
    ids = sorted(set(symbols.ids().values()) - {0})
    text = b"".join([b"%d %b\n" % (word, symbols.symbol_bytes(word)) for word in ids])
    filtered = decode.filtered(text)
    # A filter that works on utterances rather than words may drop or move the lines.
    if [line.split()[0] for line in filtered.splitlines() if line.strip()] == text.split()[::2]:
        text = filtered
    return dict(zip(ids, _units(text, path, rules), strict=True))
