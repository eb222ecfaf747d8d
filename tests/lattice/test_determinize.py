"""Determinizing, minimizing and pushing."""

import random
import re

import pytest
from support import needs_corpus
from support.equivalence import assert_close, best_per_words, n_best, shape, within_beam
from support.lattices import entry, paths, random_archive

REAL = '"ark:gunzip -c $DEMO/exp/tri1/decode_test/lat.1.gz|"'
RAW = '"ark:gunzip -c $CORPUS/kjv/raw/lat.1.gz|"'
DETERMINIZERS = ["lattice-determinize", "lattice-determinize-pruned"]
TOOLS = [*DETERMINIZERS, "lattice-push"]


def explosive(length, frames=1):
    """Two routes for every sequence of two words, which determinizing cannot merge."""
    rng = random.Random(0)
    lines = ["0 1 0 0,0,", "0 2 0 0,0,"]
    for state in range(1, 2 * length + 1):
        ids = "_".join([str(state)] * frames)
        lines += [f"{state} {state + 2} {word} {rng.random():.4f},0,{ids}" for word in (1, 2)]
    return entry("u", " | ".join([*lines, f"{2 * length + 1} 0,0,", f"{2 * length + 2} 0,0,"]))


@pytest.mark.parametrize("ties", [True, False])
@pytest.mark.parametrize(
    "command",
    [
        "lattice-determinize",
        "lattice-determinize --minimize",
        "lattice-determinize-pruned --beam=inf",
        "lattice-determinize-pruned --beam=1000 --minimize --delta=0",
    ],
)
def test_each_word_sequence_keeps_its_best_path(ours, command, ties):
    archive = random_archive(1, ties=ties, max_states=12, num_words=2)
    output = ours.text(f"{command} ark:- ark,t:-", archive.encode())
    assert_close(paths(output), best_per_words(paths(archive)))
    for block in output.split("\n\n"):
        exits = [(arc[0], arc[2]) for arc in map(str.split, block.split("\n")) if len(arc) > 2]
        assert len(set(exits)) == len(exits) and all(word != "0" for _, word in exits)


@pytest.mark.parametrize("command", ["lattice-determinize --prune", "lattice-determinize-pruned"])
def test_the_beam_keeps_all_inside_it_and_only_true_paths_outside(ours, command):
    archive = random_archive(2, ties=False, max_states=12)
    script = f"{command} --acoustic-scale=0.25 --beam=8 ark:- ark,t:-"
    found = paths(ours.text(script, archive.encode()))
    best = best_per_words(paths(archive), 0.25)
    assert_close(within_beam(found, 7.99, 0.25), within_beam(best, 7.99, 0.25))
    kept = {key: {path[0] for path in listed} for key, listed in found.items()}
    assert_close(found, {key: [p for p in best[key] if p[0] in kept[key]] for key in best})
    assert sum(map(len, found.values())) < 0.7 * sum(map(len, best.values()))


@pytest.mark.parametrize(
    "command",
    [
        "lattice-determinize",
        "lattice-determinize-pruned --acoustic-scale=0.5 --beam=12",
        "lattice-determinize-pruned --beam=20 --minimize",
    ],
)
def test_costs_and_ids_lie_on_the_same_arcs_as_in_kaldi(ours, kaldi, tmp_path, command):
    (tmp_path / "in.txt").write_text(random_archive(3, 60, ties=False, num_words=2))
    script = f"lattice-prune --beam=999 ark:in.txt ark:- | {command} ark:- ark,t:-"
    assert_close(shape(ours.text(script)), shape(kaldi(script)))


@pytest.mark.parametrize(
    "command",
    [
        "lattice-push",
        "lattice-push --push-weights=false",
        "lattice-push --push-strings=false",
        "lattice-rmali",
    ],
)
def test_real_lattices_give_kaldis_bytes(same_as_kaldi, command):
    same_as_kaldi(f"{command} {REAL} ark:-")


@pytest.mark.parametrize("options", ["", "--minimize", "--max-states=40", "--max-arcs=60"])
def test_real_pruned_lattices_have_kaldis_best_paths(ours, kaldi, options):
    script = f"lattice-determinize-pruned --acoustic-scale=0.1 --beam=4 {options} {REAL} ark:-"
    script += n_best(3)
    assert_close(paths(ours.text(script)), paths(kaldi(script)))


def test_pushing_random_lattices(ours, same_as_kaldi, tmp_path):
    # With two ids in all, paths often share their first few.
    archive = re.sub(r"\d(?=_|\n)(?<=[,_]\d)", lambda m: "12"[m[0] > "7"], random_archive(4))
    (tmp_path / "in.txt").write_text(archive)
    assert paths(ours.text("lattice-push ark:in.txt ark,t:-")) == paths(archive)
    same_as_kaldi("lattice-prune --beam=999 ark:in.txt ark:- | lattice-push ark:- ark,t:-")


def test_minimizing_merges_states_that_differ_only_in_placement(ours):
    lattice = entry("u", "0 1 1 1,0,1 | 0 2 2 0,0,2_7 | 1 3 3 0,2,7_8 | 2 3 3 5,0,8 | 3 0,0,")
    output = ours.text("lattice-determinize --minimize ark:- ark,t:-", lattice.encode())
    assert output.split() == "u 0 1 1 1,2,1_7_8 0 1 2 5,0,2_7_8 1 2 3 2".split()


def test_equal_totals_with_another_split_are_not_merged(ours):
    lattice = entry(
        "u",
        "0 1 1 0,0, | 0 2 1 1,0, | 0 1 2 0,0, | 0 2 2 0,1, | 1 3 3 0,0, | 2 3 4 0,0, | 3 0,0,",
    )
    assert paths(ours.text("lattice-determinize ark:- ark,t:-", lattice.encode())) == paths(lattice)


@needs_corpus
@pytest.mark.parametrize("command", ["lattice-determinize", "lattice-determinize-pruned --beam=6"])
def test_state_level_lattices(ours, live_kaldi, command):
    determinize = f"{command} --acoustic-scale=0.083333 {RAW}"
    ours.out(f"{determinize} ark:ours.ark")
    live_kaldi.out(f"{determinize} ark:theirs.ark")
    listing = n_best(20, 0.083333)
    mine, theirs = (paths(live_kaldi.out(f"cat {n}.ark {listing}")) for n in ("ours", "theirs"))
    assert_close(mine, theirs, tolerance=0.03)


def test_frame_costs_of_a_state_level_lattice_are_kept(same_as_kaldi, tmp_path):
    lines = "0 1 1 5 1,2 | 0 2 1 5 2,2 | 1 3 2 0 0,3 | 2 3 3 0 0,4 | 3 4 0 6 1,0 | 4 5 4 0 0,7 | 5"
    (tmp_path / "in.txt").write_text(entry("u", lines))
    same_as_kaldi("lattice-determinize-pruned --write-compact=false ark:in.txt ark,t:-")


@pytest.mark.parametrize("compact", ["true", "false"])
def test_word_costs_are_not_mistaken_for_frame_costs(ours, compact):
    archive = random_archive(5, 100, ties=False)
    script = (
        f"lattice-copy --write-compact={compact} ark:- ark:- | "
        "lattice-determinize-pruned --beam=999 --write-compact=false ark:- ark:- | "
        "lattice-copy ark:- ark,t:-"
    )
    assert_close(paths(ours.text(script, archive.encode())), best_per_words(paths(archive)))


@pytest.mark.parametrize(
    "command",
    [
        "lattice-determinize --max-mem=20000",
        "lattice-determinize --max-mem=20000 --num-loops=0",
        "lattice-determinize-pruned --max-mem=20000",
        "lattice-determinize-pruned --max-mem=20000 --retry-cutoff=0",
        "lattice-determinize-pruned --max-states=200 --beam=inf",
        "lattice-determinize-pruned --max-arcs=200",
    ],
)
def test_a_limit_narrows_the_beam_and_says_how_far(ours, command):
    lattice = explosive(11)
    result = ours.run(f"{command} ark:- ark,t:-", lattice.encode())
    warning = re.search(rb"WARNING.* key u, the beam was narrowed to (\S+)", result.stderr)
    assert result.returncode == 0 and warning
    beam = float(warning[1]) - 0.01
    found, best = paths(result.stdout), best_per_words(paths(lattice))
    assert 1 < len(found["u"]) < len(best["u"])
    assert_close(within_beam(found, beam), within_beam(best, beam))


@pytest.mark.parametrize("tool", DETERMINIZERS)
def test_the_best_path_survives_any_limit(ours, tool):
    lattice = explosive(6)
    found = paths(ours.text(f"{tool} --max-mem=1 ark:- ark,t:-", lattice.encode()))
    assert_close(found, within_beam(paths(lattice), 0))


@pytest.mark.parametrize("tool", DETERMINIZERS)
def test_an_exponential_lattice_stays_within_memory(ours, tool):
    script = f"ulimit -d 80000; KALDI_PY_THREADS=1 {tool} --max-mem=2000000 ark:- ark:out.ark"
    result = ours.run(script, explosive(60, frames=50).encode())
    assert result.returncode == 0 and b"narrowed" in result.stderr


@pytest.mark.parametrize("tool", TOOLS)
def test_odd_lattices_lose_no_others(ours, tool):
    names = ["A", "empty", "no_path", "dead_end", "epsilons", "F"]
    archive = "".join(entry(name, name) for name in names)
    result = ours.run(f"{tool} --print-args=false ark:- ark,t:-", archive.encode())
    expected = paths(archive) if tool == "lattice-push" else best_per_words(paths(archive))
    if tool != "lattice-determinize-pruned":
        del expected["empty"]
    assert result.returncode == 0 and re.search(rb"WARNING.*key empty", result.stderr)
    assert paths(result.stdout) == expected


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("case, cause", [("cycle", "cycle"), ("nan", "NaN")])
def test_a_cycle_or_a_nan_stops_the_tool(ours, tmp_path, tool, case, cause):
    (tmp_path / "in.txt").write_text(entry("a", "A") + entry("b", case) + entry("c", "A"))
    assert re.search(f"in.txt: utterance b: .*{cause}", ours.error(f"{tool} ark:in.txt ark:out"))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "command, cause",
    [
        ("lattice-determinize --acoustic-scale=0", "scale"),
        ("lattice-determinize --beam-ratio=1", "ratio"),
        ("lattice-determinize-pruned --beam=0", "beam"),
        ("lattice-determinize-pruned --delta=-1", "delta"),
        ("lattice-determinize-pruned --retry-cutoff=1", "cutoff"),
    ],
)
def test_impossible_options(ours, command, cause):
    message = ours.error(f"{command} ark:- ark:-", entry("u", "A").encode())
    assert cause in message.splitlines()[-1]


@pytest.mark.parametrize("tool", [*TOOLS, "lattice-rmali"])
def test_an_empty_archive_fails(ours, tool):
    assert ours.run(f"{tool} ark:/dev/null ark:-").returncode == 1
