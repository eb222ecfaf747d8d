"""Pruning, depth and its limit, against the real Kaldi and by enumeration."""

import random

import pytest
from support import mask_properties, needs_corpus
from support.lattices import entry, paths, random_archive, random_lattice

REAL = '"ark:gunzip -c $DECODE/lat.2.gz|"'
MESSAGES = "2>&1 | grep -v WARNING | sed 1d | sed 's/^[^ ]* ([^ ]* //'"
PIPELINES = {
    "prune": "lattice-prune --beam=1 {} ark:-",
    "prune_scaled": "lattice-prune --inv-acoustic-scale=7 --beam=2.5 {} ark:-",
    "prune_ties": "lattice-prune --beam=0 {} ark:-",
    "prune_log": "lattice-prune --acoustic-scale=0.1 --beam=3 {} ark:/dev/null " + MESSAGES,
}
pipelines = pytest.mark.parametrize("name", PIPELINES)


# Kaldi's depth tools read out of bounds on dead ends and on lattices without frames.
DEPTH_PIPELINES = {
    "depth": "lattice-depth {} ark,t:a; lattice-depth {} ark:- | cat - a",
    "depth_log": "lattice-depth {} " + MESSAGES,
    "per_frame": "lattice-depth-per-frame {} ark,t:a ark:- | cat - a",
    "limit": "lattice-limit-depth --max-arcs-per-frame=3 --acoustic-scale=0.1 {} ark:-",
    "no_limit": "lattice-limit-depth --acoustic-scale=0.1 {} ark:-",
    "limit_log": "lattice-limit-depth --verbose=2 --max-arcs-per-frame=5 {} ark:a " + MESSAGES,
}


@pytest.mark.parametrize("name", PIPELINES | DEPTH_PIPELINES)
def test_real_lattices(name, same_as_kaldi):
    same_as_kaldi((PIPELINES | DEPTH_PIPELINES)[name].replace("{}", REAL))


@needs_corpus
@pytest.mark.parametrize("decode", ["imda-chain-hotword", "aishell-tri", "hakka-chain"])
def test_corpus(decode, ours, live_kaldi):
    for script in (PIPELINES["prune_scaled"], *map(DEPTH_PIPELINES.get, ["depth", "per_frame"])):
        script = script.replace("{}", f'"ark:gunzip -c $CORPUS/{decode}/decode/lat.1.gz|"')
        assert mask_properties(ours.out(script)) == mask_properties(live_kaldi.out(script))


@pipelines
def test_random_lattices(name, same_as_kaldi, tmp_path):
    odd = "".join(entry(case, case) for case in ["empty", "no_path", "dead_end", "epsilons"])
    archive = random_archive(1, 300) + random_archive(2, 100, ties=False, max_states=30)
    (tmp_path / "in").write_text(archive + odd)
    same_as_kaldi(PIPELINES[name].format("ark:in"))


def test_pruning_keeps_every_path_within_the_beam(ours):
    archive = random_archive(3)
    kept = paths(ours.text("lattice-prune --beam=1 ark:- ark,t:-", archive.encode()))
    for key, options in paths(archive).items():
        best = min((path[2] + path[3] for path in options), default=0)
        within = {path for path in options if path[2] + path[3] <= best + 1}
        assert within <= set(kept[key]) <= set(options)


@pytest.mark.parametrize("limit", [1, 2, 3])
def test_a_depth_limit_holds_and_spares_the_best_path_even_in_ties(limit, ours, tmp_path):
    rng = random.Random(limit)
    # Only arcs are limited, so the frames of final weights are put on one.
    lattices = [_finals_as_arcs(random_lattice(rng)) for _ in range(300)]
    archive = "".join(entry(f"u{n}", lattice) for n, lattice in enumerate(lattices))
    limited = ours.out(
        f"lattice-limit-depth --max-arcs-per-frame={limit} ark:- ark,t:-", archive.encode()
    )
    depths = ours.text("lattice-depth-per-frame ark:- ark,t:-", limited)
    assert max(int(depth) for line in depths.splitlines() for depth in line.split()[1:]) == limit
    kept = paths(limited)
    for key, options in paths(archive).items():
        assert set(kept[key]) <= set(options)
        assert _least_cost(kept[key]) == _least_cost(options)


def _finals_as_arcs(lattice):
    lines = [line.split() for line in lattice.split(" | ")]
    arcs = [fields if len(fields) == 4 else [fields[0], "99", "0", fields[1]] for fields in lines]
    return " | ".join(map(" ".join, [*arcs, ["99"]]))


def _least_cost(options):
    return min((path[2] + path[3] for path in options), default=None)


def test_depth_of_odd_lattices(ours):
    overrun = "0 1 1 0,0,1_1 | 0 2 2 0,0,1_1_1_1 | 3 1 1 0,0,1 | 1 0,0,"
    archive = entry("empty", "empty") + entry("no_path", "no_path") + entry("overrun", overrun)
    result = ours.run("lattice-depth ark:- ark,t:-", archive.encode())
    assert result.stdout == b"empty 1 \nno_path 1 \noverrun 3.5 \n"
    assert b"Overall density is 3.5 over 2 frames." in result.stderr
    per_frame = ours.out("lattice-depth-per-frame ark:- ark,t:-", archive.encode())
    assert per_frame == b"empty \nno_path \noverrun 2 2 \n"


def test_depth_needs_consistent_times(ours):
    archive = entry("u", "0 1 1 0,0,1 | 0 1 2 0,0,1_1 | 1 0,0,")
    assert "utterance u: the lattice has no consistent times" in ours.error(
        "lattice-depth ark:-", archive.encode()
    )
