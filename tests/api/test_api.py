"""The Python interface gives the tools' answers."""

import gc
import math
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from support import DECODE, DEMO, GRAPH, ROOT
from support.lattices import CASES, entry, paths, random_archive
from support.recipe import lay_out, make_up, results

import kaldi_py
from kaldi_py import KaldiPyError, Lattice

REAL = '"ark:gunzip -c $DECODE/lat.*.gz|"'


def case(name, **options):
    return Lattice.from_text(CASES[name].replace(" | ", "\n"), **options)


@pytest.fixture(scope="module")
def real():
    return dict(kaldi_py.read_lattices(DECODE, words=GRAPH))


def id_lines(sequences):
    return "".join(f"{key} {''.join(f'{n} ' for n in ids)}\n" for key, ids in sequences).encode()


def test_best_path_with_ties(kaldi, tmp_path):
    (tmp_path / "in").write_text(random_archive(7))
    found = (
        (key, lattice.best_path(acoustic_scale=1 / 3, penalty=0.5).ids)
        for key, lattice in kaldi_py.read_lattices(tmp_path / "in")
        if lattice.nbest(1)
    )
    assert id_lines(found) == kaldi(
        "lattice-scale --inv-acoustic-scale=3 ark:in ark:- | lattice-add-penalty"
        " --word-ins-penalty=0.5 ark:- ark:- | lattice-best-path ark:- ark,t:-"
    )


def test_mbr_words(real, kaldi):
    found = (
        (key, [word.id for word in lattice.word_confidences(acoustic_scale=0.1)])
        for key, lattice in real.items()
    )
    assert id_lines(found) == kaldi(f"lattice-mbr-decode --acoustic-scale=0.1 {REAL} ark,t:-")


def test_prune_and_write(real, ours, tmp_path):
    pruned = {key: lattice.prune(3, acoustic_scale=0.1) for key, lattice in real.items()}
    assert kaldi_py.write_lattices(tmp_path / "out.gz", pruned) == 60
    expected = ours.out(f"lattice-prune --beam=3 --acoustic-scale=0.1 {REAL} ark,t:-")
    assert ours.out("lattice-copy ark:out.gz ark,t:-") == expected


def test_posteriors_by_enumeration(tmp_path):
    archive = random_archive(8, 60)
    (tmp_path / "in").write_text(archive)
    for key, lattice in kaldi_py.read_lattices(f"ark:{tmp_path}/in"):
        mass = {}
        for words, _, graph, acoustic in paths(archive)[key]:
            mass[words] = mass.get(words, 0) + math.exp(-graph - acoustic / 2 - len(words))
        found = lattice.nbest(10_000, acoustic_scale=0.5, penalty=1)
        expected = {words: share / sum(mass.values()) for words, share in mass.items()}
        assert {h.ids: h.posterior for h in found} == pytest.approx(expected, abs=1e-5)


def test_cases(tmp_path):
    (tmp_path / "words.txt").write_text("<eps> 0\n一 1\n二 2\n三 3\n四 4\n五 5\n")
    first, second = case("A").nbest(5, acoustic_scale=0.1)
    assert (first.acoustic_cost, round(first.posterior, 3), second.words) == (10, 0.731, ("2", "3"))
    assert [h.ids for h in case("H").nbest(2)] == [(1,), (2,)]
    assert [h.transition_ids for h in case("H").nbest(2, distinct=False)] == [(1,), (2,)]
    lattice = case("B", words=tmp_path)
    assert lattice.best_path().text == "一 二"
    chosen = [(w.word, round(w.confidence, 2), w.start_frame) for w in lattice.word_confidences()]
    assert chosen == [("三", 0.6, None), ("二", 0.4, None)]
    assert [w.word for w in lattice.word_confidences(mbr=False)] == ["一", "二"]
    slots = [[rival.word for rival in slot] for slot in lattice.confusion_network()]
    assert slots == [["三", "一"], ["二", "四", "五"]]
    assert lattice.oracle("三 五 六") == (("三", "五"), (3, 5), 0, 1, 0)
    assert {h.text for h in lattice.union(case("F")).nbest(9)} == {"一 二", "三 四", "三 五", "二"}
    assert case("D").scale(acoustic_scale=0.1, penalty=-1).best_path().ids == (1, 2)
    with pytest.raises(KaldiPyError, match="different words.txt"):
        lattice.union(case("F", words=GRAPH))


def test_times_after_alignment(real, ours):
    key, lattice = next(iter(real.items()))
    aligned = lattice.align_words(GRAPH.parent / "final.mdl", GRAPH / "phones/word_boundary.int")
    ctm = ours.text(
        f"lattice-align-words $GRAPH/phones/word_boundary.int $GRAPH/../final.mdl {REAL} ark:-"
        f" | lattice-to-ctm-conf --acoustic-scale=0.1 ark:- - | grep ^{key}"
    )
    starts = [word.start_frame / 100 for word in aligned.word_confidences(acoustic_scale=0.1)]
    assert starts == pytest.approx([float(line.split()[2]) for line in ctm.splitlines()], abs=0.006)


@pytest.mark.parametrize("name", ["empty", "no_path"])
def test_without_a_path(name):
    lattice = case(name)
    assert lattice.nbest(3) == [] and lattice.prune(5).num_states == 0
    oracle = partial(lattice.oracle, [1])
    for method in (lattice.best_path, lattice.word_confidences, lattice.arc_posteriors, oracle):
        with pytest.raises(KaldiPyError, match="no complete"):
            method()


def test_lookup(real, ours, tmp_path):
    ours.out(f"lattice-copy {REAL} ark,scp:$PWD/all,index")
    for source in (DECODE, tmp_path / "all", f"scp:{tmp_path}/index", f"ark:cat {tmp_path}/all|"):
        table = kaldi_py.read_lattices(source)
        keys = [key for key, _ in table]
        assert all(table[key].to_text() == real[key].to_text() for key in (keys[-1], keys[9]))
        assert keys == list(real) and keys[0] in table and table.get("absent") is None
        with pytest.raises(KeyError):
            table["absent"]


def test_a_key_beyond_damage_is_not_called_absent(tmp_path):
    (tmp_path / "in").write_text(entry("a", "A") + "b x\n" + entry("c", "A"))
    table = kaldi_py.read_lattices(tmp_path / "in")
    for _ in range(2):
        with pytest.raises(KaldiPyError, match="utterance b"):
            table.get("c")


def test_a_path_is_never_a_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kaldi_py.write_lattices(Path("ark:|touch ran"), {"u": case("F")})
    assert [key for key, _ in kaldi_py.read_lattices(Path("ark:|touch ran"))] == ["u"]
    assert not Path("ran").exists()


def test_arrays_are_read_only_views_that_outlive_the_lattice(real):
    original = next(iter(real.values()))
    lattice = Lattice.from_arrays(**original.arrays._asdict())
    arrays = lattice.arrays
    assert np.shares_memory(arrays.word, lattice.arrays.word)
    lattice.best_path(), lattice.nbest(2), lattice.prune(1), lattice.oracle([1]), lattice.num_frames
    assert lattice.to_text() == original.to_text()
    del lattice
    gc.collect()
    assert (arrays.target == original.arrays.target).all()
    with pytest.raises(ValueError):
        arrays.target.setflags(write=True)
    assert Lattice.from_arrays(**Lattice().arrays._asdict()).num_states == 0


@pytest.mark.parametrize(
    "change",
    [
        {"target": [1, 1, 3]},
        {"target": [1, 1, 2**32 + 2]},
        {"target": [1, 1.5, 2]},
        {"word": [1, -1, 3]},
        {"word": [1, 2]},
        {"word": ["a", "b", "c"]},
        {"first_arc": [0, 3, 2, 3]},
        {"first_arc": [0, 2, 3]},
        {"ids_count": [3, 3, 9]},
        {"ids_start": [0, -1, 0]},
        {"start": 3},
    ],
    ids=str,
)
def test_bad_arrays(change):
    with pytest.raises(KaldiPyError):
        Lattice.from_arrays(**case("A").arrays._asdict() | change)


def test_threads_and_processes(real):
    lattices = list(real.values())[:8] * 4
    expected = [lattice.best_path() for lattice in lattices]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(Lattice.best_path, lattices)) == expected
    with multiprocessing.get_context("spawn").Pool(1) as processes:
        assert processes.map(Lattice.best_path, lattices) == expected


def test_a_stored_pickle_opens():
    lattice = pickle.loads((ROOT / "tests/data/lattice_v1.pickle").read_bytes())
    assert (lattice.to_text(), lattice.best_path().text) == (case("A").to_text(), "一 三")


def test_score_writes_the_commands_files(ours, tmp_path, monkeypatch):
    monkeypatch.chdir(lay_out(tmp_path / "api"))
    lay_out(tmp_path)
    said = ours.text("kaldi-py score data graph decode")
    assert f"{kaldi_py.score('data', 'graph', Path('decode'))}\n" == said.replace(
        "--search", "search=True"
    )
    assert results(tmp_path / "api") == results(tmp_path)


def test_a_partial_score_warns(tmp_path, monkeypatch):
    monkeypatch.chdir(make_up(tmp_path, b"u b\nv a\n", [entry("u", "F")], [b"a", b"b"]))
    with pytest.warns(UserWarning, match="partial"):
        assert kaldi_py.score("data", "graph", "decode", word_ins_penalty=0.5).missing == ["v"]


def test_ngram_rescoring_gives_kaldis_words_and_costs(real, kaldi):
    models = DEMO / "data/lm/bigram.G.fst", DEMO / "data/lm/trigram.G.carpa"
    rescorer = kaldi_py.Rescorer(*models, GRAPH)
    rescored = {key: lattice.rescore(rescorer).best_path() for key, lattice in real.items()}
    changed = [key for key, best in rescored.items() if best.ids != real[key].best_path().ids]
    assert len(changed) > 10
    rows = kaldi(
        "fstproject --project_type=output $DEMO/data/lm/bigram.G.fst old.fst;"
        f"lattice-lmrescore --lm-scale=-1 {REAL} old.fst ark:-"
        " | lattice-lmrescore-const-arpa ark:- $DEMO/data/lm/trigram.G.carpa ark:-"
        " | lattice-1best --acoustic-scale=0.1 ark:- ark:-"
        " | nbest-to-linear ark:- ark:/dev/null ark,t:words ark,t:costs; cat words costs"
    ).splitlines(keepends=True)
    assert b"".join(rows[:60]) == id_lines((key, best.ids) for key, best in rescored.items())
    costs = [float(row.split()[1]) for row in rows[60:]]
    assert [best.graph_cost for best in rescored.values()] == pytest.approx(costs, abs=0.01)


def test_rescoring_with_a_function(real):
    lattice = real["dev02-0002"]
    wanted = list(lattice.nbest(3, acoustic_scale=0.1)[-1].words)
    old = DEMO / "data/lm/bigram.arpa.gz"
    rescorer = kaldi_py.Rescorer(old, lambda words: -1000.0 * (words != wanted), GRAPH)
    assert list(lattice.rescore(rescorer).best_path(acoustic_scale=0.1).words) == wanted


def test_a_file_is_replaced_only_if_it_holds_lattices(tmp_path):
    (tmp_path / "text").write_text("u \nv a b\n")
    with pytest.raises(KaldiPyError, match="is not an archive of lattices"):
        kaldi_py.write_lattices(tmp_path / "text", {"u": case("F")})
    assert (tmp_path / "text").read_text() == "u \nv a b\n"
    for target in (f"ark,t:{tmp_path}/text", tmp_path / "text", tmp_path / "text"):
        kaldi_py.write_lattices(target, {"u": case("F")})
    for count in (0, 1, 1):
        assert kaldi_py.write_lattices(tmp_path / "a.gz", [("u", case("F"))] * count) == count
