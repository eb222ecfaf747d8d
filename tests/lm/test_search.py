"""The beam search against the enumeration of every path."""

import math
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CORPUS, DECODE, DEMO, GRAPH, needs_corpus
from support.language_models import LMS, TABLE, WORDS, arpa_text, random_ngrams
from support.lattices import paths
from support.strategies import lattices

import kaldi_py

COSTS = st.integers(-999, 9999).map(lambda thousandths: thousandths / 1000)
LMWT = 2


def word_score(history, word):
    """It depends on the whole history, so no two histories may be merged."""
    return -(zlib.crc32(" ".join([*history, word]).encode()) % 64) / 8


def sentence_score(words):
    return sum(word_score(words[:place], word) for place, word in enumerate([*words, "</s>"]))


class Erratic:
    def start(self, contexts):
        return [()] * len(contexts)

    def extend(self, states, words):
        longer = [(*state, word) for state, word in zip(states, words, strict=True)]
        return longer, list(map(word_score, states, words, strict=True))

    def end(self, states):
        return [word_score(state, "</s>") for state in states]


class Guessing(Erratic):
    def estimate(self, states, choices):
        return [[-1.0] * len(words) for words in choices]


class BlackBox:
    """An n-gram model that offers only the three methods, and counts its prefixes."""

    def __init__(self, model):
        self.start, self.end, self._extend, self.batches = model.start, model.end, model.extend, []

    def extend(self, states, words):
        self.batches.append(len(states))
        return self._extend(states, words)


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """A unigram model, whose two readings are the same, with words.txt beside it."""
    folder = tmp_path_factory.mktemp("lm")
    (folder / "words.txt").write_text(TABLE)
    (folder / "old.arpa").write_text(arpa_text(random_ngrams(0, 1)))
    return folder / "old.arpa"


def enumerated(lattice):
    return paths(f"u\n{lattice.to_text()}\n")["u"]


def searched(lines, old, model, **options):
    lattice = kaldi_py.Lattice.from_text(lines.replace(" | ", "\n"))
    rescorer = kaldi_py.Rescorer(old, model, old.parent, weight=0.75, search_lmwt=LMWT, **options)
    before = enumerated(lattice)
    return before, enumerated(lattice.rescore(rescorer)) if before else []


def best_costs(found):
    costs = {}
    for words, _, graph, acoustic in found:
        costs[words] = min(costs.get(words, math.inf), graph + acoustic / LMWT)
    return costs


@pytest.mark.parametrize("model", [Erratic, Guessing])
@given(lines=lattices(max_states=9, costs=COSTS))
def test_unbounded_effort_equals_exhaustive_rescoring(model, old, lines):
    before, after = searched(lines, old, model, effort=100_000)
    expected, first = best_costs(before), kaldi_py.NgramModel(old)
    for ids in expected:
        words = [WORDS[word] for word in ids]
        expected[ids] += 0.75 * (first.score(words) - sentence_score(words))
    assert best_costs(after) == pytest.approx(expected, abs=2e-3) and len(after) == len(expected)


@pytest.mark.parametrize("model", [Erratic, Guessing])
@given(lines=lattices(max_states=14, num_words=2, costs=COSTS), effort=st.integers(1, 3))
def test_any_effort_keeps_some_of_the_paths_with_their_alignments(model, old, lines, effort):
    before, after = searched(lines, old, model, effort=effort)
    assert bool(after) == bool(before) and len({path[0] for path in after}) == len(after)
    for words, ids, _, acoustic in after:
        assert any(p[:2] == (words, ids) and abs(p[3] - acoustic) < 2e-3 for p in before)


def test_merged_histories_stay_as_alternatives(old):
    lines = "0 1 1 0,0,1 | 0 1 2 0,0,2 | " + " | ".join(f"{n} {n + 1} 3 0,0,1" for n in range(1, 9))
    model = BlackBox(kaldi_py.NgramModel(old))
    _, after = searched(f"{lines} | 9 0,0,", old, model)
    assert [path[0][0] for path in after] == [1, 2] and model.batches == [2] * 3 + [1] * 6


def test_the_best_history_is_not_merged_into_one_that_was_dropped(old):
    """b c c c reaches state 5 first and is dropped there. a a c c c comes a step later."""
    first = kaldi_py.NgramModel(old)

    class Fickle(Erratic):
        def extend(self, states, words):
            longer, _ = super().extend(states, words)
            same = (first.word_scores([word])[0] for word in words)
            return longer, [next(same) - 20 * (state == tuple("bccc")) for state in longer]

    chain = " | ".join(f"{n} {n + 1} 3 0,0," for n in (2, 3, 4))
    lines = f"0 1 1 0,0, | 1 2 1 3,0, | 0 2 2 0,0, | {chain} | 5 6 4 0,0, | 6 0,0,"
    _, after = searched(lines, old, Fickle)
    assert [path[0] for path in after] == [(1, 1, 3, 3, 3, 4)]


def test_the_result_serves_mbr_and_word_times(ours, tmp_path):
    model = BlackBox(kaldi_py.NgramModel(LMS / "trigram.G.carpa", GRAPH))
    places = DECODE, LMS / "bigram.G.fst", model, tmp_path / "out"
    result = kaldi_py.rescore(*places, data=DEMO / "data/dev", weight=1, decode_mbr=True)
    before, after, oracle = (
        o[0].counts.errors for o in (result.before, result.after, result.oracle)
    )
    assert 1.5 * oracle < after < before - 15
    assert sum(model.batches) / len(model.batches) > 60
    ctm = ours.text("kaldi-py transcribe $GRAPH out --format ctm").splitlines()
    confidences = [float(line.split()[5]) for line in ctm]
    assert len(ctm) > 1000 and 0.1 < sum(c < 0.9 for c in confidences) / len(ctm) < 0.5


@needs_corpus
def test_the_trigram_as_a_black_box_on_kjv_dev(tmp_path):
    kjv = CORPUS / "kjv"
    model = BlackBox(kaldi_py.NgramModel(kjv / "lm/trigram.G.carpa", kjv / "lang"))
    places = kjv / "exp/tri1/decode_dev", kjv / "lm/bigram.G.fst", model, tmp_path / "out"
    result = kaldi_py.rescore(*places, graph=kjv / "lang", data=kjv / "data/dev", weight=1)
    assert result.after[0].counts.errors <= 2215 and sum(model.batches) <= 70_000


@pytest.mark.parametrize(
    "method, result, cause",
    [
        ("start", [], "start gave .., not a list of 1 values"),
        ("extend", [0.0], "must return two lists"),
        ("extend", ([0], [math.nan]), "gave nan for 'a', not a log-probability"),
        ("end", None, "end gave None"),
    ],
)
def test_a_faulty_model_is_named(method, result, cause, old):
    faulty = type("Faulty", (Erratic,), {method: lambda *arguments: result})
    with pytest.raises(kaldi_py.KaldiPyError, match=f"Faulty.*{cause}"):
        searched("0 1 1 0,0,1 | 1 0,0,", old, faulty)
