"""ARPA files beside what Kaldi compiles them to."""

import math
import random

import pytest
from support import GRAPH
from support.language_models import LMS, TABLE, WORDS, arpa_text, random_ngrams

import kaldi_py
from kaldi_py.lang.symbols import SymbolTable, read_symbols
from kaldi_py.lm.loading import load_ngram_model

SYMBOLS = SymbolTable(TABLE.encode(), "words.txt")
MARKS = "--bos-symbol=8 --eos-symbol=9"


def scores(model, words="abcde"):
    rng = random.Random(0)
    ids = [WORDS.index(word) for word in words]
    return [model.log_probability(rng.choices(ids, k=rng.randint(0, 7))) for _ in range(500)]


def assert_costs_what_arpa2fst_makes_of_it(text, tmp_path, kaldi):
    (tmp_path / "words.txt").write_text(TABLE)
    (tmp_path / "lm").write_text(text)
    fst = kaldi("arpa2fst --disambig-symbol=#0 --read-symbol-table=words.txt lm -")
    (tmp_path / "G.fst").write_bytes(fst)
    ours, theirs = (load_ngram_model(f"{tmp_path}/{n}", SYMBOLS, True) for n in ("lm", "G.fst"))
    assert scores(ours) == pytest.approx(scores(theirs), abs=1e-4)
    assert sum(map(math.isfinite, scores(ours))) > 100
    return ours


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_the_decoders_reading_is_that_of_g_fst(order, tmp_path, kaldi):
    model = assert_costs_what_arpa2fst_makes_of_it(
        arpa_text(random_ngrams(order, order)), tmp_path, kaldi
    )
    assert not model.skipped
    exact = load_ngram_model(f"{tmp_path}/lm", SYMBOLS)
    assert scores(model.read_as(decoded=False)) == scores(exact)
    assert order == 1 or scores(exact) != scores(model)


def with_lines(text, order, *lines):
    """The file with more n-grams at the end of an order."""
    following = f"\n\\{order + 1}-grams:" if f"\\{order + 1}-grams:" in text else "\n\\end"
    text = text.replace(following, "".join(f"{line}\n" for line in lines) + following)
    return text.replace(f"ngram {order}=", f"ngram {order}=9")


def test_repeated_ngrams_are_read_as_arpa2fst_reads_them(tmp_path, kaldi, capfd):
    ngrams = random_ngrams(1, 3)
    text = arpa_text(ngrams)
    for order, section in enumerate(ngrams, 1):
        backoff = " -0.01" * (order < 3)
        again = [f"{-0.01 - 3 * (n % 2)} {' '.join(g)}{backoff}" for n, g in enumerate(section)]
        text = with_lines(text, order, *again)
    model = assert_costs_what_arpa2fst_makes_of_it(text, tmp_path, kaldi)
    assert f"{len(ngrams[1])} 2-grams listed twice (the first at line" in model.skipped
    assert model.skipped in capfd.readouterr().err


def test_a_missing_history_and_a_word_in_no_1gram(tmp_path, kaldi):
    text = with_lines(arpa_text(random_ngrams(2, 3)), 2, "-0.1 a e -0.3", "-0.2 e b -0.1")
    text = with_lines(text, 3, "-0.3 a e c", "-0.1 e b a", "-0.1 b e a")
    model = assert_costs_what_arpa2fst_makes_of_it(text, tmp_path, kaldi)
    assert math.isfinite(model.log_probability([1, 5, 3]))
    assert "1 2-gram whose history is not listed" in model.skipped
    assert "2 3-grams whose history is not listed" in model.skipped


def test_long_words_that_begin_alike_and_two_ids_with_one_spelling(tmp_path):
    names = dict(zip("abcd", ["eightlet", "eightlet1", "eightlet2", "北京大学"], strict=True))
    ngrams = random_ngrams(3, 3)
    (tmp_path / "short").write_text(arpa_text(ngrams))
    (tmp_path / "long").write_text(arpa_text(ngrams, lambda word: names.get(word, word)))
    spellings = [names.get("a" if word == "e" else word, word) for word in WORDS]
    table = SymbolTable("".join(f"{w} {n}\n" for n, w in enumerate(spellings)).encode(), "long")
    expected = scores(load_ngram_model(f"{tmp_path}/short", SYMBOLS), "abcda")
    assert scores(load_ngram_model(f"{tmp_path}/long", table)) == expected


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_const_arpa_has_kaldis_bytes(order, tmp_path, same_as_kaldi):
    ngrams = random_ngrams(order, order, unknown=True)
    for section in ngrams[1:]:
        section.update({ngram: (section[ngram][0], 0) for ngram in list(section)[::2]})
    text = arpa_text(ngrams, WORDS.index)
    if order > 1:  # G.carpa keeps n-grams that no sentence holds.
        text = with_lines(text, 2, "-1 8 8", "-2.5e-1 9 1", "-1 1 5")
    (tmp_path / "lm.int").write_text(text)
    same_as_kaldi(f"arpa-to-const-arpa {MARKS} --unk-symbol=6 'cat lm.int|' -")


def test_const_arpa_of_a_real_model_is_the_demos(ours, tmp_path):
    ids = read_symbols(f"{GRAPH}/words.txt").ids()
    lines = []
    for line in ours.out(f"gunzip -c {LMS}/trigram.arpa.gz").decode().splitlines():
        fields = line.split("\t")
        if len(fields) > 1:
            fields[1] = " ".join(str(ids.get(word)) for word in fields[1].split())
        lines += ["\t".join(fields) + "\n"] * ("None" not in "".join(fields))
    (tmp_path / "lm.int").write_text("".join(lines))
    marks = f"--bos-symbol={ids['<s>']} --eos-symbol={ids['</s>']} --unk-symbol={ids['<UNK>']}"
    made = ours.out(f"arpa-to-const-arpa {marks} lm.int -")
    assert made == (LMS / "trigram.G.carpa").read_bytes()


@pytest.mark.parametrize(
    "options, order, line, cause",
    [
        ("", 2, "", "--bos-symbol and --eos-symbol"),
        (f"{MARKS} --unk-symbol=50", 2, "", "id 50"),
        (MARKS, 2, "-1 a b", "map_arpa_lm.pl"),
        (MARKS, 2, "-1 0 1", "'-1 0 1' is not a 2-gram"),
        (MARKS, 1, "-1 1", "1 1-gram listed twice"),
        (MARKS, 3, "-1 5 5 1", "1 3-gram whose history is not listed"),
    ],
)
def test_const_arpa_refuses_and_keeps_the_old_file(options, order, line, cause, ours, tmp_path):
    text = with_lines(arpa_text(random_ngrams(1, 3), WORDS.index), order, line)
    (tmp_path / "lm.int").write_text(text)
    (tmp_path / "G.carpa").write_text("earlier")
    assert cause in ours.error(f"arpa-to-const-arpa {options} lm.int G.carpa")
    assert (tmp_path / "G.carpa").read_text() == "earlier"


def test_a_model_of_many_blocks(tmp_path):
    """Its flaws lie in different blocks, which another thread stores."""
    words = [f"w{number}" for number in range(320)]
    pairs = [(one, other) for one in words for other in words]
    lines = [f"-{place % 997 / 100} {one} {other}" for place, (one, other) in enumerate(pairs)]
    lines[40_000:40_000], lines[90_000:90_000] = [lines[5]], ["-1 unknown w1", lines[7]]
    unigrams = "".join(f"-1 {word}\n" for word in ["<s>", "</s>", *words])
    head = f"\\data\\\nngram 1=322\nngram 2=10\n\\1-grams:\n{unigrams}\\2-grams:\n"
    (tmp_path / "lm").write_text(head + "\n".join(lines) + "\n\\end\\\n")
    table = "".join(f"{word} {number}\n" for number, word in enumerate(["<eps>", *words]))
    model = load_ngram_model(f"{tmp_path}/lm", SymbolTable(table.encode(), "words.txt"))
    assert "2 2-grams listed twice (the first at line 40328)" in model.skipped
    for place in range(0, len(pairs), 13):
        found = model.log_probability([place // 320 + 1, place % 320 + 1]) / math.log(10)
        assert found == pytest.approx(-2 - place % 997 / 100, abs=1e-4)


def test_python_finds_words_by_spelling_with_or_without_a_table(tmp_path):
    (tmp_path / "lm").write_text(arpa_text(random_ngrams(1, 3)))
    (tmp_path / "table").write_text(TABLE.replace("d 4", "d 5000000"))
    expected = load_ngram_model(f"{tmp_path}/lm", SYMBOLS).log_probability([1, 4, 2])
    for words in (None, tmp_path / "table"):
        model = kaldi_py.NgramModel(tmp_path / "lm", words)
        assert model.score("a d b") == pytest.approx(expected)
        assert "d" in model and "dd" not in model and "<eps>" not in model
