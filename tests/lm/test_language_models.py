"""The model readers, against KenLM and on faulty files."""

import gzip
import math
import random
import struct

import pytest
from support import CORPUS, DEMO, GRAPH, needs_corpus
from support.language_models import (
    LMS,
    TABLE,
    WORDS,
    arpa_text,
    fst_bytes,
    random_ngrams,
    write_models,
)

from kaldi_py.errors import KaldiPyError
from kaldi_py.lang.symbols import SymbolTable, read_symbols
from kaldi_py.lm.loading import load_model, load_ngram_model
from kaldi_py.lm.neural.written import written_form

try:
    import kenlm
except ImportError:
    kenlm = None

SYMBOLS = SymbolTable(TABLE.encode(), "words.txt")
SMALL = (
    "\\data\\\nngram 1=4\nngram 2=2\n\n\\1-grams:\n-99\t<s>\t-0.5\n-1\t</s>\n-0.3\ta\t-0.25\n"
    "-0.7\tb\n\n\\2-grams:\n-0.1\t<s> a\n-0.2\ta b\n\n\\end\\\n"
)


def log10_scores(model, symbols, sentences):
    ids = symbols.ids()
    return [model.log_probability(map(ids.get, s.split())) / math.log(10) for s in sentences]


def assert_same_as_kenlm(path, symbols, sentences, recorded):
    def judge():
        model = kenlm.Model(str(path))
        return " ".join(f"{model.score(sentence):.4f}" for sentence in sentences).encode()

    expected = list(map(float, recorded(judge, kenlm is not None).split()))
    found = log10_scores(load_ngram_model(str(path), symbols), symbols, sentences)
    assert found == pytest.approx(expected, abs=1e-3)


def random_sentences(words="abcde"):
    rng = random.Random(0)
    return [" ".join(rng.choices(words, k=rng.randint(0, 9))) for _ in range(200)]


def load(tmp_path, content, name="lm", symbols=SYMBOLS):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_ngram_model(str(tmp_path / name), symbols)


@pytest.mark.parametrize("order", [2, 3, 4, 5])
def test_random_arpa_files_agree_with_kenlm(order, tmp_path, recorded):
    """words.txt lacks the model's x, and the model lacks e."""
    (tmp_path / "lm").write_text(arpa_text(random_ngrams(order, order, "abxcd", unknown=True)))
    assert_same_as_kenlm(tmp_path / "lm", SYMBOLS, random_sentences(), recorded)


def test_a_real_arpa_file_agrees_with_kenlm(tmp_path, recorded):
    symbols = read_symbols(str(GRAPH / "words.txt"))
    (tmp_path / "lm").write_bytes(gzip.decompress((LMS / "trigram.arpa.gz").read_bytes()))
    model = load_ngram_model(str(tmp_path / "lm"), symbols)
    known = set(map(symbols.symbol, filter(symbols.__contains__, model.words())))
    lines = (DEMO / "data/dev/text").read_text().splitlines()
    sentences = [" ".join(word for word in line.split() if word in known) for line in lines]
    assert_same_as_kenlm(tmp_path / "lm", symbols, sentences, recorded)


@needs_corpus
@pytest.mark.parametrize("name", ["hakka-chain", "indonesian-mono", "weather-tri1"])
def test_an_old_arpa_file_costs_what_its_g_fst_does(name):
    symbols = read_symbols(f"{CORPUS}/{name}/graph/words.txt")
    files = [next((CORPUS / name / "lm").glob("lm.arpa*")), CORPUS / name / "lm/G.fst"]
    arpa, fst = (load_ngram_model(str(file), symbols, as_decoded=True) for file in files)
    known = set(map(symbols.symbol, fst.words()))
    lines = (CORPUS / name / "data/text").read_text().splitlines()[:200]
    sentences = [" ".join(word for word in line.split() if word in known) for line in lines]
    expected = log10_scores(fst, symbols, sentences)
    assert log10_scores(arpa, symbols, sentences) == pytest.approx(expected, abs=1e-3)


VARIANTS = {
    "plain": SMALL,
    "bom_crlf": "\ufeff" + SMALL.replace("\n", "\r\n"),
    "spaces": SMALL.replace("\t", "  ").replace("\n", " \n"),
    "padded_counts": SMALL.replace("ngram 1=4", "ngram  1=        4"),
    "stale_counts": SMALL.replace("2=2", "2=999999999999"),
    "preamble": "\niARPA\nmade by hand\n" + SMALL.rstrip(),
    "understated_counts": SMALL.replace("1=4", "1=0"),
    "sample_in_preamble": "The model starts at the mark \\data\\\n\\1-grams:\np wd\n" + SMALL,
    "empty_order": SMALL.replace("2=2", "2=2\nngram 3=0").replace("\\end", "\\3-grams:\n\n\\end"),
    "no_heading": SMALL.replace("2=2", "2=2\nngram 3=0"),
    "impossible": SMALL.replace("-0.2\t", "-1\t<s> <s>\n-1\t</s> a\n-2e-1\t"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_arpa_files_as_people_save_them(name, tmp_path):
    scores = log10_scores(load(tmp_path, VARIANTS[name]), SYMBOLS, ["a b", "b a", "", "c"])
    assert scores == pytest.approx([-1.3, -2.75, -1.5, -math.inf])


@pytest.mark.parametrize(
    "content, cause",
    [
        ("", "ends too soon"),
        (SMALL[:-8], "line 13: the file ends too soon"),
        (SMALL.encode("utf-16"), "UTF-16"),
        (SMALL.replace("-0.2\ta b", "-0.2\ta"), "line 13: '-0.2.*a' is not a 2-gram"),
        (SMALL.replace("-0.2\t", "nan\t"), "line 13: 'nan"),
        (SMALL.replace("-1\t</s>\n", ""), "</s> is not among"),
        (SMALL.replace("\\end", "\\3-grams:\n-1 a b a\n\\end"), "expected .end"),
        (fst_bytes([(0, 0, 1, 1, 0)], {0: 0})[:-3], "cut short"),
        (fst_bytes([(0, 0, 1, 1, math.nan)], {0: 0}), "NaN"),
        (fst_bytes([(0, 0, 1, 1, 0)], {0: 0})[:-4] + b"\7\0\0\0", "impossible label or target"),
        (fst_bytes([(0, 0, 1, 2, 0)], {0: 0}), "rewrites words"),
        (fst_bytes([(0, 0, 50, 50, 0)], {0: 0}), "another words.txt.*word id 50"),
        (fst_bytes([(0, 1, 5, 0, 0)], {1: 0}), "another words.txt.*id 5, which is e, not #0"),
        (b"\0B<Nnet3> " + b"x" * 50, "no const-ARPA model"),
    ],
    ids=lambda value: "",
)
def test_faulty_models_are_refused(content, cause, tmp_path):
    with pytest.raises(KaldiPyError, match=f"/lm.*{cause}"):
        load(tmp_path, content)


def test_a_cycle_of_negative_epsilons_is_refused(tmp_path):
    model = load(tmp_path, fst_bytes([(0, 1, 0, 0, -1), (1, 0, 0, 0, 0)], {0: 0}))
    with pytest.raises(KaldiPyError, match="cycle"):
        model.log_probability([])


def test_models_of_another_words_txt_are_refused(tmp_path, kaldi):
    write_models(tmp_path, kaldi, "G", 1, 3)

    def table(words):
        return SymbolTable("".join(f"{w} {n}\n" for n, w in enumerate(words)).encode(), "other")

    with pytest.raises(KaldiPyError, match="its <s> is id 8, which is #0"):
        load_ngram_model(str(tmp_path / "G.carpa"), table([*WORDS[:6], "f", *WORDS[6:]]))
    for name in ("G.carpa", "G.fst"):
        with pytest.raises(KaldiPyError, match="id 1 is b, but a in"):
            load_ngram_model(str(tmp_path / name), table(["<eps>", "b", "a", *WORDS[3:]]))


def test_damage_anywhere_in_a_carpa_is_an_error_or_a_score(tmp_path, kaldi):
    write_models(tmp_path, kaldi, "G", 1, 3)
    whole, rng, refused = (tmp_path / "G.carpa").read_bytes(), random.Random(0), 0
    for trial in range(300):
        place = rng.randrange(2, len(whole) - 4)
        try:
            model = load(
                tmp_path, whole[:place] + rng.randbytes(4) + whole[place + 4 :], f"{trial}"
            )
            scores = log10_scores(model, SYMBOLS, random_sentences()[:30])
            assert not any(map(math.isnan, scores))
        except KaldiPyError:
            refused += 1
    assert refused > 50


def test_the_old_carpa_layout(tmp_path, kaldi):
    write_models(tmp_path, kaldi, "G", 1, 3)
    new = (tmp_path / "G.carpa").read_bytes()

    def section(tag):
        return new.partition(b"<%s> " % tag)[2].partition(b"</%s> " % tag)[0]

    def sized(data, size):
        values = [bytes([size]) + data[at : at + size] for at in range(0, len(data), size)]
        return b"\4" + struct.pack("<i", len(values)) + b"".join(values)

    old = b"\0B" + section(b"LmInfo") + sized(section(b"LmStates")[9:], 4)
    old += sized(section(b"LmUnigram")[5:], 8) + sized(b"", 8)
    models = load(tmp_path, old, "old"), load(tmp_path, new, "new")
    first, second = (log10_scores(model, SYMBOLS, random_sentences("abcd")) for model in models)
    assert first == second


@pytest.mark.parametrize("name", ["big.arpa.gz", "./model", "tests/model", "a/b/c"])
def test_a_mistyped_path_is_not_sought_on_the_hub(name):
    with pytest.raises(KaldiPyError, match="cannot read the file"):
        load_model(name, SYMBOLS)


@pytest.mark.parametrize(
    "words, text",
    [
        ("AND I SAID <UNK> I'LL [NOISE] GO !SIL", "And I said I'll go"),
        ("我 想 喝 COFFEE CUP 了 <SPOKEN_NOISE>", "我想喝coffee cup了"),
        ("안녕 하세요 iPhone", "안녕 하세요 iPhone"),
        ("<unk>", ""),
    ],
)
def test_written_form(words, text):
    assert written_form(words.split()) == text
