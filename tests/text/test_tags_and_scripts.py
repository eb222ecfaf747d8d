"""What is a tag, and which scripts have no spaces."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kaldi_py.text import units
from kaldi_py.text.scripts import is_unspaced
from kaldi_py.text.tags import is_silence, is_tag, is_unwritten
from kaldi_py.text.units import split_units


@pytest.mark.parametrize(
    "word", "<UNK> [vocalized-noise] {breath} ++COUGH++ !SIL [噪音] [музыка]".split()
)
def test_a_tag_is_one_unit(word):
    assert is_tag(word) and is_unwritten(word)
    assert split_units(word, "char") == split_units(word, "mixed") == [word]


@pytest.mark.parametrize("word", "[駅の前に店ができた] x^{2} c++ <> ! SIL <a>b".split())
def test_other_words_are_not_tags(word):
    assert not is_tag(word)


def test_pauses():
    words = "SIL !sil <SIL> [silence] sil silence <unk> SPN".split()
    assert list(filter(is_silence, words)) == words[:4]


def test_scripts_without_spaces():
    assert all(map(is_unspaced, "好のカーวລខမ。，\ue000"))
    assert not any(map(is_unspaced, "aé한яك."))
    assert len(split_units("วันนี้อากาศดีมาก", "mixed")) == 16


@settings(max_examples=2000)
@given(st.text("ab5_'.-<>[]好一é ！", max_size=7))
def test_plain_words_are_split_as_all_others_are(text):
    for unit, pattern in units._UNIT_PATTERNS.items():
        assert units.split_units(text, unit) == units._compiled(pattern).findall(text)
    assert units.without_punctuation(text) == units._compiled(units._PUNCTUATION).sub(" ", text)
