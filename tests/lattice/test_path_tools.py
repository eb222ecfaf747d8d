"""1-best, n-best and their linear forms, against the real Kaldi and by enumeration."""

import math
from collections import Counter, defaultdict

import pytest
from support import mask_properties, needs_corpus
from support.lattices import entry, paths, random_archive

from kaldi_py.lattice.io.codec import read_lattice
from kaldi_py.lattice.search.nbest_posteriors import hypotheses
from kaldi_py.table.inputs import open_bytes
from kaldi_py.table.reader import archive_entries

REAL = '"ark:gunzip -c $DEMO/exp/tri1/decode_test/lat.2.gz|"'
NBEST = "lattice-to-nbest --n=20 --acoustic-scale=0.1 {} ark:-"
LINEAR = f"{NBEST} | nbest-to-linear ark:- ark:ali ark,t:words ark,t:graph ark:acoustic"
PIPELINES = {
    "1best": "lattice-1best --acoustic-scale=0.1 --lm-scale=1.3 --word-ins-penalty=0.7 {} ark:-",
    "nbest": NBEST,
    "nbest_one": "lattice-to-nbest --lm-scale=12 {} ark:-",
    "nbest_of_frames": "lattice-copy --write-compact=false {} ark:- | " + NBEST.format("ark:-"),
    "nbest_log": NBEST + " 2>&1 >/dev/null | tail -1 | sed 's/^LOG ([^ ]* //'",
    "linear": f"{LINEAR}; cat ali words graph acoustic",
    "relinked": f"{LINEAR}; linear-to-nbest ark:ali ark:words ark:graph ark:acoustic ark:-",
    "relinked_free": f"{LINEAR}; linear-to-nbest ark:words ark:ali '' '' ark:-",
    "joined": f"{NBEST} | nbest-to-lattice ark:- ark:-",
}
pipelines = pytest.mark.parametrize("name", PIPELINES)


@pipelines
def test_real_lattices(name, same_as_kaldi):
    same_as_kaldi(PIPELINES[name].format(REAL))


@pipelines
def test_random_lattices(name, same_as_kaldi, tmp_path):
    # Kaldi loses a best path that has no arcs, so each lattice gets one more at its start.
    lattices = random_archive(4, 150, ties=False, max_states=14).split("\n\n")[:-1]
    padded = [text.replace("\n", f"\n50 {text.split()[1]} 7 1,1,\n", 1) for text in lattices]
    odd = [entry(case, case) for case in ["empty", "no_path", "dead_end", "epsilons"]]
    (tmp_path / "in").write_text("\n\n".join([*padded, "".join(odd)]))
    same_as_kaldi(PIPELINES[name].format("ark:in"))


@needs_corpus
@pytest.mark.parametrize("decode", ["imda-chain-hotword", "aishell-tri"])
def test_corpus(decode, ours, live_kaldi):
    """Homophones tie exactly, so of an n-best list only each rank's costs are compared."""
    lattices = f'"ark:gunzip -c $CORPUS/{decode}/decode/lat.1.gz|"'
    best = PIPELINES["1best"].format(lattices)
    assert mask_properties(ours.out(best)) == mask_properties(live_kaldi.out(best))
    script = LINEAR.format(lattices) + "; cat graph"
    mine, theirs = (shell.text(script).split() for shell in (ours, live_kaldi))
    assert mine[::2] == theirs[::2]
    assert list(map(float, mine[1::2])) == pytest.approx(list(map(float, theirs[1::2])), abs=1e-3)


def ranked(archive):
    """Each utterance's paths, in the order of an n-best archive."""
    lists = defaultdict(list)
    for key, (path,) in paths(archive).items():
        utterance, _, rank = key.rpartition("-")
        lists[utterance].append(path)
        assert int(rank) == len(lists[utterance])
    return lists


def cost(path):
    return path[2] + path[3]


@pytest.mark.parametrize("n", [1, 2, 5, 1000])
def test_nbest_in_ties_by_enumeration(n, ours):
    archive = random_archive(5)
    found = ranked(ours.out(f"lattice-to-nbest --n={n} ark:- ark,t:-", archive.encode()))
    for key, options in paths(archive).items():
        assert [cost(path) for path in found[key]] == sorted(map(cost, options))[:n]
        assert not Counter(found[key]) - Counter(options)


@pytest.mark.parametrize("ties", [True, False])
@pytest.mark.parametrize("n", [1, 3, 1000])
def test_distinct_sequences_and_posteriors_by_enumeration(n, ties):
    archive = random_archive(6, ties=ties, num_words=2, max_states=12)
    everything = paths(archive)
    for key, lattice in archive_entries(open_bytes(archive.encode(), "random"), read_lattice):
        costs = defaultdict(list)
        for words, _, graph, acoustic in everything[key]:
            costs[words].append(graph + acoustic / 4 - len(words) / 2)
        masses = {words: sum(math.exp(-c) for c in listed) for words, listed in costs.items()}
        found = hypotheses(lattice, n, acoustic_scale=0.25, penalty=-0.5)
        assert len({tuple(one.words) for one in found}) == len(found)
        cheapest = sorted(map(min, costs.values()))[:n]
        assert [one.cost for one in found] == pytest.approx(cheapest, abs=1e-4)
        for one in found:
            words = tuple(one.words)
            weighted = one.graph + one.acoustic / 4 - len(words) / 2
            assert weighted == pytest.approx(min(costs[words]), abs=1e-4)
            assert one.posterior == pytest.approx(masses[words] / sum(masses.values()), rel=1e-3)


def test_a_flat_lattice_with_countless_paths(ours):
    slots = " | ".join(f"{n} {n + 1} {word} 0,0,1" for n in range(2000) for word in (0, 1, 1))
    archive = entry("u", slots + " | 2000").encode()
    words = ours.text(
        "lattice-to-nbest --n=20 --distinct ark:- ark:- | nbest-to-linear ark:- ark:a ark,t:-",
        archive,
    )
    assert len({line.count(" 1") for line in words.splitlines()}) == 20


@pytest.mark.parametrize("option", ["", "--distinct", "--random"])
def test_a_list_past_the_limit_is_refused_before_it_takes_memory(option, ours, tmp_path):
    slots = " | ".join(f"{n} {n + 1} {word} 0,0,1" for n in range(40) for word in (1, 2))
    script = f"ulimit -d 200000; lattice-to-nbest --n=100000000 {option} ark:- ark:out"
    message = ours.error(script, entry("u", slots + " | 40").encode())
    assert "utterance u: a list holds at most 1,000,000 paths" in message
    assert not any(tmp_path.iterdir())


def test_any_n_lists_all_the_paths_of_a_small_lattice(ours):
    listed = ours.out("lattice-to-nbest --n=100000000 ark:- ark,t:-", entry("u", "A").encode())
    assert list(paths(listed)) == ["u-1", "u-2"]


def test_random_paths(ours):
    archive = random_archive(7, 50).encode()
    draw = "lattice-to-nbest --random --n=30 --srand={} ark:- ark,t:-"
    drawn = ours.out(draw.format(1), archive)
    assert drawn == ours.out(draw.format(1), archive) != ours.out(draw.format(2), archive)
    found = ranked(drawn)
    for key, options in paths(archive).items():
        assert len(found[key]) == (30 if options else 0)
        assert set(found[key]) <= {(words, ids, 0, 0) for words, ids, _, _ in options}
        assert len(set(found[key])) > 1 or len({path[:2] for path in options}) <= 1


@pytest.mark.parametrize(
    "case, command, expected",
    [
        ("A", "to-nbest --n=5 --acoustic-scale=0.1", [((1, 3), 0, 10), ((2, 3), 0, 20)]),
        ("H", "to-nbest --n=2", [((1,), 0, 1), ((1,), 0, 2)]),
        ("H", "to-nbest --n=2 --distinct", [((1,), 0, 1), ((2,), 0, 3)]),
        ("D", "1best --acoustic-scale=0.1 --word-ins-penalty=0.5", [((3,), 0, 5)]),
        ("D", "1best --acoustic-scale=0.1 --word-ins-penalty=-1", [((1, 2), 0, 10)]),
        ("0 1,2,", "to-nbest", [((), 1, 2)]),
    ],
)
def test_cases_from_the_field(case, command, expected, ours):
    found = paths(ours.out(f"lattice-{command} ark:- ark,t:-", entry("u", case).encode()))
    assert [
        (words, graph, acoustic) for ((words, _, graph, acoustic),) in found.values()
    ] == expected


def test_joining_does_not_mix_paths_through_a_cycle(ours):
    archive = entry("u-1", "cycle") + entry("u-2", "empty") + entry("u-3", "F")
    joined = ours.text("nbest-to-lattice ark:- ark,t:-", archive.encode())
    assert joined.startswith("u \n4\t0\t0\n4\t2\t0\n0\t1\t1")


@pytest.mark.parametrize(
    "keys, cause", [("u", "form KEY-RANK"), ("u-1 v-1 u-2", "u: its entries are not together")]
)
def test_joining_refuses_bad_keys(keys, cause, ours):
    archive = "".join(entry(key, "F") for key in keys.split())
    assert cause in ours.error("nbest-to-lattice ark:- ark:out", archive.encode())


def test_only_single_paths_are_split(ours):
    archive = "".join(entry(case, case) for case in ["A", "cycle", "no_path", "F", "empty"])
    result = ours.run("nbest-to-linear ark:- ark:ali ark,t:-", archive.encode())
    assert (result.returncode, result.stdout) == (0, b"F 2 \nempty \n")
    assert b"Done 2 n-best entries, 3 had errors." in result.stderr


@pytest.mark.parametrize(
    "words, graph, cause",
    [
        ("v 1", "u 1", "words: utterance u: it has an alignment but is missing"),
        ("u 1", "v 1", "graph: utterance u: it has an alignment but is missing"),
        ("u 1", "u 1 2", "graph: utterance u: this is not a single number"),
        ("u 1", "u 1e50", "graph: utterance u: this is not a single number"),
        ("u -1", "u 1", "words: utterance u: -1 cannot be a word id"),
    ],
)
def test_relinking_refuses_bad_tables(words, graph, cause, ours):
    script = f"echo {words} > words; echo {graph} > graph; echo u 5 5 > ali;"
    assert cause in ours.error(script + "linear-to-nbest ark:ali ark:words ark:graph '' ark:out")


def test_listing(ours, tmp_path):
    (tmp_path / "words.txt").write_text("<eps> 0\n今天 1\n金田 2\n好 3\n", encoding="utf-8")
    (tmp_path / "in").write_text(entry("u", "A") + entry("v", "no_path") + entry("w", "H"))
    listing = ours.text("kaldi-py nbest in --words words.txt --utterance u --utterance v")
    assert listing.splitlines()[1:] == [
        "",
        "u",
        "   1  0.7311      0.00       10.00  今天 好",
        "   2  0.2689      0.00       20.00  金田 好",
        "",
        "v",
        "   (no complete path)",
    ]
    summed = ours.text("kaldi-py nbest ark:in --lmwt 1 --utterance w").splitlines()[3:]
    assert [line.split()[1] for line in summed] == ["0.9100", "0.0900"]
    assert "no lattice for x" in ours.error("kaldi-py nbest in --utterance x")
    assert "positive" in ours.error("kaldi-py nbest in --lmwt 0")


def test_listing_takes_the_cell_that_scoring_chose(ours):
    ours.out("mkdir d; ln -s $DECODE/lat.*.gz d; kaldi-py score $DEMO/data/dev $GRAPH d")
    header, *lines = ours.text("kaldi-py nbest d --words $GRAPH/words.txt -n 1").splitlines()
    weight, wip = ours.text("cat d/scoring_kaldi/wer_details/{lmwt,wip}").split()
    assert header.endswith(f"LM weight {weight}, penalty {float(wip):g}")
    scored = ours.text(f"cat d/scoring_kaldi/penalty_{wip}/{weight}.txt").splitlines()
    assert [line.split()[4:] for line in lines[2::3]] == [line.split()[1:] for line in scored]
