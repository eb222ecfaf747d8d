"""The quick ways to a grid's rates and to a lexicon's gaps give what the plain ways do."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DECODE, DEMO, GRAPH

import kaldi_py
from kaldi_py.lang.symbols import SymbolTable
from kaldi_py.metrics.alignment import Alignment
from kaldi_py.recipe.filters import Filters
from kaldi_py.reporting.analysis.lexicon import Lexicon
from kaldi_py.reporting.cell_texts import CellTexts
from kaldi_py.text.rules import TextRules
from kaldi_py.text.transcripts import Transcripts

SENTENCES = st.lists(st.sampled_from("abc"), max_size=3).map(" ".join)
TEXTS = st.dictionaries(st.sampled_from(["u1", "u2", "u3", "u4"]), SENTENCES).map(
    lambda lines: "".join(
        f"{key} {words}\n" for key, words in {"u0": "a", **lines}.items()
    ).encode()
)


@given(TEXTS, st.lists(TEXTS, min_size=1, max_size=4), st.sampled_from(["all", "present"]))
def test_each_cell_has_the_counts_of_its_own_text(reference, texts, mode):
    def align(said, heard):
        like = Transcripts(said, "ref")
        return Alignment(like, Transcripts(heard, "hyp", like), mode)

    held = CellTexts(range(len(texts)), texts)
    for cell, counts in held.counts(reference, align, mode == "all").items():
        alone = align(reference, texts[cell]).counts
        assert (counts.words, counts.errors) == (alone.words, alone.errors)
        assert sorted(held.text(cell).splitlines()) == sorted(texts[cell].splitlines())


def test_a_cell_of_the_grid_has_the_rate_of_a_report_at_that_cell():
    inputs = DEMO / "data/dev", GRAPH, DECODE
    options = {"unit": "char", "ignore": "THE"}
    result = kaldi_py.report(*inputs, **options)
    assert result.percent == result.grid.chosen.percent == min(c.percent for c in result.grid.cells)
    cell = result.grid.cells[5]
    alone = kaldi_py.report(*inputs, lmwt=cell.lm_weight, wip=cell.penalty, **options)
    assert alone.percent == cell.percent != result.percent


WORDS = st.lists(st.text("aAB1-<>天气ＡÉ㐀", min_size=1, max_size=3), min_size=1, max_size=8)


@pytest.mark.parametrize("unit", ["word", "char", "mixed"])
@pytest.mark.parametrize(
    "options",
    [{}, {"ignore_case": True, "nfkc": True, "ignore_punctuation": True}, {"numbers": "en"}],
    ids=str,
)
@settings(max_examples=40)
@given(known=WORDS, others=WORDS)
def test_a_lexicon_lacks_the_units_that_none_of_its_words_gives(unit, options, known, others):
    encoding = "utf-8" if len(others) % 2 else None
    table = "".join(f"{word} {10**number}\n" for number, word in enumerate(known)).encode()
    lexicon = Lexicon(SymbolTable(table, "w"), Filters(None), TextRules(unit, **options), encoding)

    def units(words):
        return {each for row in lexicon.units(list(map(str.encode, words))) for each in row}

    assert lexicon.lacking(units(known + others)) == units(others) - units(known)
