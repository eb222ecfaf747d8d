"""Lists of phrases as people type and save them."""

import random
from itertools import product

import pytest

from kaldi_py import KaldiPyError
from kaldi_py.keywords.phrases import read_phrases
from kaldi_py.lang.symbols import SymbolTable

WORDS = (
    "<eps> NEW YORK O'BRIEN ROUTE 66 CAFÉ STRASSE U.S. 北京 大学 生活 APP İZMİR __Boon_Lay".split()
)
SYMBOLS = SymbolTable("".join(f"{w} {n}\n" for n, w in enumerate(WORDS)).encode(), "words.txt")


def read(tmp_path, content, **options):
    (tmp_path / "list").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_phrases(tmp_path / "list", SYMBOLS, **options)


@pytest.mark.parametrize(
    "typed, units",
    [
        ("New  York", "new york"),
        ("\ufeffnew\u00a0york \r", "new york"),
        ("O’Brien", "o'brien"),
        ("cafe\u0301", "café"),
        ("Straße", "strasse"),
        ("izmir", "izmir"),
        ("u.s.", "u.s."),
        ('"New York,"', "new york"),
        ("New-York", "new york"),
        ("new boon lay route", "new boon lay route"),
        ("Lay_route", "lay route"),
        ("北京大学", "北 京 大 学"),
        ("京大　学生", "京 大 学 生"),
        ("生活ａｐｐ", "生 活 app"),
    ],
)
def test_spellings_that_the_lexicon_holds(typed, units, tmp_path):
    (phrase,) = read(tmp_path, f"{typed}\n\n")
    assert (phrase.units, phrase.in_vocabulary) == (tuple(units.split()), True)


@pytest.mark.parametrize("typed", ["new jersey", "yor", "new lay", "北大", "学北京生大"])
def test_phrases_that_no_words_spell(typed, tmp_path):
    assert not read(tmp_path, typed)[0].in_vocabulary


KWLIST = """<?xml version="1.0" encoding="UTF-8"?>
<kwlist language="x"><kw kwid="T1"><kwtext>new york</kwtext></kw>
<kw kwid="T2"><kwtext>北京</kwtext></kw></kwlist>"""


@pytest.mark.parametrize(
    "content, ids",
    [
        ("KW-0001 new york\n北京", ["KW-0001", "北京"]),
        ("KW101-0001\tnew york\nKW101-0002\t北京", ["KW101-0001", "KW101-0002"]),
        ("KW-1,new york,\n,,\nKW-2;北京", ["KW-1", "KW-2"]),
        ("term1 new york\nterm2 北京", ["term1", "term2"]),
        ("new york\nNEW YORK\n北京", ["new_york", "北京"]),
        (KWLIST, ["T1", "T2"]),
    ],
)
def test_ids(content, ids, tmp_path):
    phrases = read(tmp_path, content)
    assert [(p.id, p.text) for p in phrases] == list(zip(ids, ["new york", "北京"], strict=True))


@pytest.mark.parametrize(
    "line, text, bonus",
    [
        ("new york 2.5", "new york", 2.5),
        ("new york :-1", "new york", -1),
        ("new york,3", "new york", 3),
        ("北京\t20", "北京", 20),
        ("new york ; 2,5;", "new york", 2.5),
        ('"new york","2,5"', "new york", 2.5),
        ("new york\t2.5E+00", "new york", 2.5),
        ("北京：２", "北京", 2),
        ("route 66, 3", "route 66", 3),
        ("route 3:16", "route 3:16", None),
        ("route 66", "route 66", None),
        ("route\t66", "route", 66),
        ("route 66 2", "route 66", 2),
    ],
)
def test_bonuses(line, text, bonus, tmp_path):
    (phrase,) = read(tmp_path, line, bonuses=True)
    assert (phrase.text, phrase.bonus) == (text, bonus)


@pytest.mark.parametrize(
    "content, cause",
    [
        ("york 1\nYork 2", "line 2: 'York' has a second bonus"),
        ("route 66,2", "66,2 may or may not be the bonus"),
        ("york 1e9", "line 1: a bonus lies within"),
        ("york\nKW-0002", "line 2: a phrase has 1 to"),
        ("北京".encode("gbk"), "is not UTF-8"),
        ("york".encode("utf-16"), "UTF-16"),
        (KWLIST[:-3], "is not a kwlist"),
    ],
)
def test_faulty_lists(content, cause, tmp_path):
    with pytest.raises(KaldiPyError, match=cause):
        read(tmp_path, content, bonuses=True)


def test_an_id_has_one_phrase(tmp_path):
    with pytest.raises(KaldiPyError, match="line 2: the id KW-1 has a second phrase"):
        read(tmp_path, "KW-1 new\nKW-1 york")


@pytest.mark.parametrize("seed", range(20))
def test_the_vocabulary_holds_what_some_run_of_its_words_does(seed):
    rng, characters = random.Random(seed), "北京大学"
    words = {"".join(rng.choices(characters, k=rng.randint(1, 4))) for _ in range(5)}
    table = "".join(f"{word} {number}\n" for number, word in enumerate(["<eps>", *sorted(words)]))
    said = " ".join(map("".join, product(words, repeat=4)))
    texts = ["".join(run) for length in (1, 2, 3, 4) for run in product(characters, repeat=length)]
    phrases = read_phrases(texts, SymbolTable(table.encode(), "words.txt"))
    assert [phrase.in_vocabulary for phrase in phrases] == [text in said for text in texts]
