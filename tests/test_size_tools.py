"""Pruning, depth and its limit, against the real Kaldi and by enumeration."""

import pytest
from lattices import entry, paths, random_archive

REAL = '"ark:gunzip -c $DECODE/lat.2.gz|"'
MESSAGES = "2>&1 | grep -v WARNING | sed 1d | sed 's/^LOG ([^ ]* //'"
PIPELINES = {
    "prune": "lattice-prune --beam=1 {} ark:-",
    "prune_scaled": "lattice-prune --inv-acoustic-scale=7 --beam=2.5 {} ark:-",
    "prune_ties": "lattice-prune --beam=0 {} ark:-",
    "prune_log": "lattice-prune --acoustic-scale=0.1 --beam=3 {} ark:/dev/null " + MESSAGES,
}
pipelines = pytest.mark.parametrize("name", PIPELINES)


@pipelines
def test_real_lattices(name, same_as_kaldi):
    same_as_kaldi(PIPELINES[name].format(REAL))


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
