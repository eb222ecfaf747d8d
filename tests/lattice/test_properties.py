"""Every kernel's result on drawn lattices, against the enumeration of their paths."""

import math

import pytest
from hypothesis import find, given
from hypothesis import strategies as st
from support.equivalence import best_per_words
from support.lattices import entry, paths
from support.strategies import lattices

from kaldi_py.lattice.combine.union import join
from kaldi_py.lattice.costs import total_cost
from kaldi_py.lattice.determinize.bounded import determinize_pruned
from kaldi_py.lattice.determinize.determinize import determinize
from kaldi_py.lattice.determinize.minimize import minimize
from kaldi_py.lattice.forms import to_frames
from kaldi_py.lattice.io.codec import read_lattice, write_frame_lattice, write_lattice
from kaldi_py.lattice.order import connect, top_sort
from kaldi_py.lattice.search.best_path import best_path
from kaldi_py.lattice.search.equivalence import seem_equivalent
from kaldi_py.lattice.search.word_match import match_words
from kaldi_py.lattice.transform.prune import prune
from kaldi_py.lattice.transform.relabel import project_on_ids, project_on_words
from kaldi_py.lattice.transform.reverse import reverse
from kaldi_py.lattice.weights import add_penalty, scale
from kaldi_py.native.sink import Sink
from kaldi_py.table.inputs import open_bytes


def parsed(lines):
    return read_lattice(open_bytes(entry("", lines).encode(), "drawn"))


def expected(lines):
    return paths(entry("u", lines))["u"]


def listed(lattice):
    sink = Sink()
    write_lattice(sink, lattice, False)
    return paths(b"u " + sink.take())["u"]


def cost(path):
    return path[2] + path[3]


def best_of_each(listing):
    return best_per_words({"u": listing})["u"]


def test_the_strategy_shrinks():
    smallest = find(lattices(), lambda lines: len({path[0] for path in expected(lines)}) > 1)
    assert smallest == "0 1 0 0.0,0.0, | 0 1 1 0.0,0.0, | 1 0.0,0.0,"


@pytest.mark.parametrize(
    "trait",
    [
        lambda lines: not expected(lines),
        lambda lines: len(expected(lines)) > 10,
        lambda lines: not parsed(lines).is_sorted(),
        lambda lines: len(best_of_each(expected(lines))) < len(expected(lines)),
    ],
    ids=["no_path", "many_paths", "unsorted", "undeterminized"],
)
def test_the_strategy_reaches_the_hard_cases(trait):
    assert trait(find(lattices(), trait))


@given(lattices(), st.sampled_from([write_lattice, write_frame_lattice]), st.booleans())
def test_every_format_keeps_the_paths(lines, write, binary):
    sink = Sink()
    write(sink, parsed(lines), binary)
    assert listed(read_lattice(open_bytes(sink.take(), "written"))) == expected(lines)


@pytest.mark.parametrize("change", [connect, top_sort, minimize])
@given(lattices())
def test_reshaping_keeps_the_paths(change, lines):
    lattice = parsed(lines)
    change(lattice)
    assert listed(lattice) == expected(lines)
    assert seem_equivalent(lattice, parsed(lines), 10, 0)


@given(lattices())
def test_weights_apply_to_every_path(lines):
    lattice = parsed(lines)
    scale(lattice, 2, 0.25)
    add_penalty(lattice, -1)
    weighted = [(words, ids, 2 * g - len(words), a / 4) for words, ids, g, a in expected(lines)]
    assert listed(lattice) == sorted(weighted)


@given(lattices())
def test_the_best_path_and_the_totals(lines):
    costs = [cost(path) for path in expected(lines)]
    found = listed(best_path(parsed(lines)))
    assert set(found) <= set(expected(lines)) and list(map(cost, found)) == sorted(costs)[:1]
    assert total_cost(parsed(lines), False) == min(costs, default=math.inf)
    mass = sum(math.exp(-one) for one in costs)
    assert math.exp(-total_cost(parsed(lines), True)) == pytest.approx(mass)


@given(lattices(), st.integers(1, 6))
def test_a_beam_keeps_every_path_within_it(lines, beam):
    every = expected(lines)
    near = [path for path in every if cost(path) <= min(map(cost, every)) + beam]
    assert set(near) <= set(listed(prune(parsed(lines), beam))) <= set(every)
    kept = listed(determinize_pruned(parsed(lines), beam)[0])
    assert set(best_of_each(near)) <= set(kept) <= set(best_of_each(every))


@given(lattices())
def test_determinizing_keeps_the_best_path_of_each_word_sequence(lines):
    assert listed(determinize(parsed(lines))) == best_of_each(expected(lines))


@given(lattices(), st.booleans())
def test_reversing_and_projecting(lines, as_frames):
    def given_lattice():
        return to_frames(parsed(lines)) if as_frames else parsed(lines)

    every = expected(lines)
    assert listed(reverse(given_lattice())) == sorted((w[::-1], i[::-1], *c) for w, i, *c in every)
    assert listed(project_on_words(given_lattice())) == sorted((w, w, *c) for w, _, *c in every)
    assert listed(project_on_ids(given_lattice())) == sorted((i, i, *c) for _, i, *c in every)


@given(st.lists(lattices(max_states=4), max_size=3))
def test_a_union_has_every_path(parts):
    assert listed(join(map(parsed, parts))) == sorted(p for part in parts for p in expected(part))


@given(lattices(num_words=2), st.lists(st.integers(1, 2), max_size=2))
def test_matching_words_sums_their_paths(lines, words):
    costs = [cost(path) for path in expected(lines) if path[0] == tuple(words)]
    total, best = match_words(parsed(lines), words)
    assert math.exp(-total) == pytest.approx(sum(math.exp(-one) for one in costs))
    assert [sum(best.costs(rank)) for rank in range(len(best))] == sorted(costs)[:1]
