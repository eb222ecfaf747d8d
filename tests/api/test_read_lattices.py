"""A decode brings its words, weights and model to the library, as it does to the commands."""

import multiprocessing
import pickle
from pathlib import Path

import pytest
from recipes.demo import copy_demo
from support import DECODE, GRAPH
from support.lattices import CASES

from kaldi_py import KaldiPyError, Lattice, read_lattices, score

KEY = "dev02-0002"
REAL = '"ark:gunzip -c $DECODE/lat.*.gz|"'
ALIGN = f"lattice-align-words $GRAPH/phones/word_boundary.int $GRAPH/../final.mdl {REAL}"
TWO_PATHS = CASES["A"].replace(" | ", "\n")


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    recipe = copy_demo(tmp_path_factory.mktemp("recipe"))
    decode = recipe / "exp/tri1/decode_dev"
    score(recipe / "data/dev", recipe / "exp/tri1/graph", decode)
    return decode


def best_texts(table, **options):
    return {key: lattice.best_path(**options).text for key, lattice in table}


def test_with_no_scale_the_words_are_those_that_scoring_chose(scored):
    lines = (scored / "scoring_kaldi/penalty_1.0/15.txt").read_text().splitlines()
    chosen = dict(line.strip().split(" ", 1) for line in lines)
    table = read_lattices(scored)
    assert (table.lmwt, table.wip, table.frame_shift) == (15, 1, 0.01)
    assert best_texts(table) == chosen != best_texts(read_lattices(DECODE))
    assert best_texts(read_lattices(DECODE, params_from=scored)) == chosen
    assert best_texts(read_lattices(DECODE, lmwt=15, wip=1)) == chosen
    assert best_texts(read_lattices(scored / "lat.2.gz")).items() <= chosen.items()
    assert best_texts(table, acoustic_scale=0.1) == best_texts(read_lattices(DECODE))


def test_the_weights_follow_a_lattice_and_are_applied_once(scored):
    lattice = read_lattices(scored)[KEY]
    cost = lattice.best_path(acoustic_scale=1 / 15, penalty=1).cost
    for made in (
        lattice.prune(3),
        lattice.align_words(),
        lattice.union(lattice),
        lattice.scale(penalty=1),
        lattice.scale(acoustic_scale=1 / 15, penalty=1),
        pickle.loads(pickle.dumps(lattice)),
    ):
        assert made.best_path().cost == pytest.approx(cost, abs=0.01)
    assert Lattice.from_text(TWO_PATHS).best_path().posterior == pytest.approx(0.731, abs=1e-3)


def test_the_command_lists_what_the_method_does(scored, ours):
    lines = ours.text(f"kaldi-py nbest {scored} -n 3 --utterance {KEY}").splitlines()
    listed = [(float(line.split()[1]), line.split(None, 4)[4]) for line in lines[3:]]
    assert listed == [(round(h.posterior, 4), h.text) for h in read_lattices(scored)[KEY].nbest(3)]


@pytest.mark.parametrize("words", [{1: "a", 2: "b", 3: "c"}, {"a": 1, "b": 2, "c": 3}])
def test_words_may_be_a_mapping(words):
    assert Lattice.from_text(TWO_PATHS, words).best_path().text == "a c"
    with pytest.raises(KaldiPyError, match="not one word"):
        Lattice.from_text(TWO_PATHS, {1: "a b"})


def test_two_ids_with_one_spelling_are_one_word_to_the_oracle():
    for text in ("0 1 1\n1", "0 1 2\n1"):
        assert Lattice.from_text(text, {1: "a", 2: "a"}).oracle("a").errors == 0


def test_an_aligned_archive_has_times_and_no_other_has(ours, tmp_path):
    ours.out(f"{ALIGN} ark:aligned; lattice-copy {REAL} ark:plain")

    def starts(name, **options):
        table = read_lattices(tmp_path / name, **options)
        return [word.start_frame for _, lattice in table for word in lattice.word_confidences()]

    ctm = ours.text("lattice-to-ctm-conf --acoustic-scale=0.1 ark:aligned -").splitlines()
    expected = pytest.approx([100 * float(line.split()[2]) for line in ctm], abs=0.6)
    assert starts("aligned", words=GRAPH) == expected
    assert starts("aligned", aligned=True) == expected
    assert set(starts("plain", words=GRAPH) + starts("aligned")) == {None}


def test_silences_may_have_a_label_in_an_aligned_archive(ours, tmp_path):
    label = "--silence-label=$(awk '$1 == \"<s>\" { print $2 }' $GRAPH/words.txt)"
    ours.out(f"{ALIGN} ark:aligned".replace("words ", f"words {label} ", 1))
    found, told = (
        [lattice.word_confidences() for _, lattice in read_lattices(tmp_path / "aligned", **given)]
        for given in ({"words": GRAPH}, {"words": GRAPH, "aligned": True})
    )
    assert found == told and found[0][0].word == "<s>"


def test_a_mapping_that_has_changed_is_read_again():
    words = {1: "a", 2: "b", 3: "c"}
    first = Lattice.from_text(TWO_PATHS, words)
    words[1] = "z"
    assert [x.best_path().text for x in (first, Lattice.from_text(TWO_PATHS, words))] == [
        "a c",
        "z c",
    ]


def test_arc_posteriors_and_slot_times_are_those_of_kaldi(kaldi, ours, tmp_path):
    ours.out(f"{ALIGN} ark,scp:all,index; grep {KEY} index | lattice-copy scp:- ark:one")
    lattice = read_lattices(tmp_path / "one", GRAPH)[KEY]
    rows = kaldi("lattice-arc-post --acoustic-scale=0.1 --min-post=-1 ark:one -").splitlines()
    arcs = lattice.arc_posteriors()
    assert [arc.id for arc in arcs] == lattice.arrays.word.tolist()
    assert [(a.start_frame, a.end_frame - a.start_frame, a.posterior, a.id) for a in arcs] == [
        pytest.approx(tuple(map(float, row.split()[1:5])), abs=1e-5) for row in rows
    ]
    text = kaldi(
        "lattice-mbr-decode --acoustic-scale=0.1 ark:one ark:/dev/null ark:/dev/null ark:/dev/null"
        " ark,t:-"
    )
    spans = [tuple(map(float, span.split())) for span in text.split(None, 1)[1].split(b";")]
    slots = lattice.confusion_network()
    assert len(slots) >= len(lattice.best_path().words)
    assert all(pytest.approx((s.start_frame, s.end_frame), abs=0.01) in spans for s in slots)
    assert read_lattices(DECODE)[KEY].confusion_network()[0].start_frame is None


def test_any_recognisers_list_becomes_a_lattice():
    scores = {"a b": -1.0, "c d": -1.2, "c e": -1.3, "": -9.0}
    lattice = Lattice.from_nbest(scores)
    assert {h.text: round(-h.cost, 5) for h in lattice.nbest(9)} == scores
    assert [word.word for word in lattice.word_confidences()][0] == "c"
    triples = [(["x"], -10, -1), ("y", -20, 0), ("y", -20, 0)]
    assert Lattice.from_nbest(triples, {"x": 5, "y": 6}).best_path().ids == (5,)
    best = Lattice.from_nbest(triples, lmwt=20).best_path()
    assert (best.text, best.acoustic_cost) == ("y", 20)
    assert best.posterior == pytest.approx(0.767, abs=1e-3)
    assert Lattice.from_nbest([]).nbest(1) == []


@pytest.mark.parametrize("entry", ["a1", ("a",), ("a", float("nan")), (-1.0, "a"), ("z", 0)])
def test_a_bad_list_is_refused(entry):
    with pytest.raises(KaldiPyError, match="is not"):
        Lattice.from_nbest([entry], {"a": 1})


def test_a_list_has_a_limit_that_only_large_lattices_meet():
    assert len(Lattice.from_text(TWO_PATHS).nbest(10**10)) == 2
    arcs = [f"{state} {state + 1} {word} {word},0," for state in range(20) for word in (1, 2)]
    with pytest.raises(KaldiPyError, match="at most 100,000 hypotheses; lower n="):
        Lattice.from_text("\n".join([*arcs, "20"])).nbest(10**8)


def test_an_interrupted_look_up_loses_no_key(monkeypatch):
    from kaldi_py.lattice.io import codec

    keys = [key for key, _ in read_lattices(DECODE)]
    read, calls = codec.read_lattice, iter(range(-5, 1000))

    def interrupted(source):
        if next(calls) == 0:
            raise KeyboardInterrupt
        return read(source)

    monkeypatch.setattr(codec, "read_lattice", interrupted)
    table = read_lattices(DECODE)
    with pytest.raises(KeyboardInterrupt):
        table[keys[-1]]
    assert all(key in table for key in keys)


def _arcs(key):
    return _table[key].num_arcs


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_table_serves_forked_workers_and_pickles():
    global _table
    _table = read_lattices(Path(DECODE))
    arcs = {key: lattice.num_arcs for key, lattice in _table}
    assert _table[min(arcs)].num_arcs == arcs[min(arcs)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(_arcs, arcs).get(60) == list(arcs.values())
    assert pickle.loads(pickle.dumps(_table))[KEY].best_path() == _table[KEY].best_path()
