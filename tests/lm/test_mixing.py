"""`kaldi_py.NgramModel` and mixtures, against sums of KenLM's probabilities."""

import json
import math
import random

import pytest
from support import DEMO, GRAPH
from support.language_models import LMS, TABLE, WORDS, arpa_text, fst_bytes, random_ngrams
from support.lattices import entry, paths
from support.recipe import make_up

import kaldi_py

try:
    import kenlm
except ImportError:
    kenlm = None

WEIGHTS = [0.5, 0.3, 0.2]
_RNG = random.Random(0)
SENTENCES = [_RNG.choices("abcde", k=_RNG.randint(1, 8)) for _ in range(60)]


@pytest.fixture
def models(tmp_path):
    """Of three orders and three vocabularies. Only the first has <unk>."""
    shapes = [(3, "abcd", True), (2, "abe", False), (4, "bcde", False)]
    for seed, shape in enumerate(shapes):
        (tmp_path / f"{seed}.arpa").write_text(arpa_text(random_ngrams(seed, *shape)))
    (tmp_path / "words.txt").write_text(TABLE)
    return [tmp_path / f"{seed}.arpa" for seed in range(3)]


@pytest.fixture
def expected(models, recorded):
    """The mixture's score for each word of each sentence."""

    def judge():
        loaded = [kenlm.Model(str(path)) for path in models]
        rows = [[[s for s, *_ in m.full_scores(" ".join(w))] for m in loaded] for w in SENTENCES]
        return json.dumps(rows).encode()

    def mixed(scores):
        return math.log(sum(w * 10**score for w, score in zip(WEIGHTS, scores, strict=True)))

    rows = json.loads(recorded(judge, kenlm is not None))
    return [list(map(mixed, zip(*row, strict=True))) for row in rows]


def test_a_mixtures_words_agree_with_kenlm(models, expected):
    model = kaldi_py.NgramModel(models[0], mix=models[1:], mix_weights=WEIGHTS)
    for words, scores in zip(SENTENCES, expected, strict=True):
        assert model.word_scores(words) == pytest.approx(scores, abs=1e-4)
    assert model.score_batch(SENTENCES) == pytest.approx(list(map(sum, expected)), abs=1e-3)


@pytest.mark.parametrize("new", ["0.arpa", "own.py:model"])
def test_rescored_lattices_agree_with_kenlm(new, expected, ours, tmp_path):
    """The second is searched, as a neural model would be."""
    (tmp_path / "own.py").write_text("import kaldi_py\nmodel = kaldi_py.NgramModel('0.arpa')")

    def lines(words):
        arcs = (f"{n} {n + 1} {WORDS.index(word)} 1,0,1" for n, word in enumerate(words))
        return " | ".join([*arcs, f"{len(words)} 0,0,"])

    archive = "".join(entry(f"u{n:02}", lines(words)) for n, words in enumerate(SENTENCES))
    make_up(tmp_path, b"", [archive], [word.encode() for word in WORDS[1:]])
    (tmp_path / "G").write_bytes(fst_bytes([(0, 0, w, w, 1) for w in range(1, 6)], {0: 0}))
    mixed = "--mix 1.arpa --mix 2.arpa --mix-weights .3,.2 --weight 1"
    ours.out(f"kaldi-py rescore decode G {new} out {mixed}")
    found = paths(ours.out("lattice-copy ark:out/lat.1.gz ark,t:-")).values()
    assert [-path[2] for (path,) in found] == pytest.approx(list(map(sum, expected)), abs=1e-3)


def test_tuning_fits_the_weights_and_they_travel(tmp_path):
    big, small = LMS / "trigram.arpa.gz", LMS / "bigram.arpa.gz"

    def rescore(name, new=big, **options):
        places = DEMO / f"exp/tri1/decode_{name}", LMS / "bigram.G.fst", new, tmp_path / name
        return kaldi_py.rescore(*places, data=DEMO / f"data/{name}", **options).settings

    def likelihood(share):
        model = kaldi_py.NgramModel(big, GRAPH, mix=small, mix_weights=[share])
        lines = map(str.split, (DEMO / "data/dev/text").read_text().splitlines())
        scored = (zip([*w, None], model.word_scores(w), strict=True) for _, *w in lines)
        return sum(score for row in scored for word, score in row if not word or word in model)

    dev = rescore("dev", mix=small, tune=True, weight=1)
    share = dev.mix_weights[1]
    assert likelihood(share) > max(likelihood(share * 0.9), likelihood(share * 1.1))
    searched = rescore("dev", kaldi_py.NgramModel(big, GRAPH), mix=small, tune=True, weight=1)
    assert searched.effort and searched.mix_weights == dev.mix_weights
    rescore("dev", mix=small, tune=True, weight=1)
    assert rescore("test", mix=small, params_from=tmp_path / "dev") == dev
    with pytest.raises(kaldi_py.KaldiPyError, match="bigram.arpa.gz mixed in"):
        rescore("test", params_from=tmp_path / "dev")


@pytest.mark.parametrize("weights", [[1.5], [1, 2, 3], [-1, 2], [0, 0], [math.nan, 1]], ids=str)
def test_faulty_weights_are_refused(weights, models):
    with pytest.raises(kaldi_py.KaldiPyError, match="takes 2 numbers"):
        kaldi_py.NgramModel(models[0], mix=models[1], mix_weights=weights)


def test_a_g_fst_cannot_be_mixed():
    with pytest.raises(kaldi_py.KaldiPyError, match="only ARPA files and G.carpa"):
        kaldi_py.NgramModel(LMS / "trigram.G.carpa", GRAPH, mix=LMS / "bigram.G.fst")


def test_a_model_is_asked_by_spelling(models):
    arpa, carpa = LMS / "trigram.arpa.gz", LMS / "trigram.G.carpa"
    model = kaldi_py.NgramModel(arpa)
    assert model.score("AND GOD SAID") == pytest.approx(
        kaldi_py.NgramModel(carpa, GRAPH).score(["AND", "GOD", "SAID"]), abs=1e-4
    )
    assert "GOD" in model and "god" not in model
    assert kaldi_py.NgramModel(models[1]).score("a z") == -math.inf
    with pytest.raises(kaldi_py.KaldiPyError, match="give words="):
        kaldi_py.NgramModel(carpa)
