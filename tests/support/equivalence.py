"""Comparing lattices whose state numbers may differ, through the listings of `lattices.paths`."""

import pytest

from support.lattices import paths


def best_per_words(listing, acoustic_scale=1):
    """What determinizing must leave. Ties go to less graph cost, then fewer ids, then higher."""

    def merit(path):
        _, ids, graph, acoustic = path
        return -round(graph + acoustic_scale * acoustic, 6), -graph, -len(ids), ids

    return {
        key: sorted({path[0]: path for path in sorted(listed, key=merit)}.values())
        for key, listed in listing.items()
    }


def within_beam(listing, beam, acoustic_scale=1):
    def near_best(listed):
        costs = [graph + acoustic_scale * acoustic for _, _, graph, acoustic in listed]
        cutoff = min(costs, default=0) + beam
        return [path for path, cost in zip(listed, costs, strict=True) if cost <= cutoff]

    return {key: near_best(listed) for key, listed in listing.items()}


def assert_close(found, expected, tolerance=0.01):
    """The same keys, words and ids, and both costs within the tolerance."""
    assert list(found) == list(expected) and any(expected.values())
    for key, listed in expected.items():
        assert [path[:2] for path in found[key]] == [path[:2] for path in listed], key
        costs = [cost for path in listed for cost in path[2:]]
        close = pytest.approx(costs, abs=tolerance, rel=1e-5)
        assert [cost for path in found[key] for cost in path[2:]] == close, key


def shape(archive):
    """Each arc and final weight of a text archive as a path of its own, wherever it lies."""
    text = archive.decode() if isinstance(archive, bytes) else archive
    blocks = []
    for block in filter(str.strip, text.split("\n\n")):
        key, *lines = block.strip().split("\n")
        exits = [line.split()[2:] or ["0", *line.split()[1:]] for line in lines]
        blocks.append("\n".join([key, *(f"0 1 {' '.join(fields)}" for fields in exits), "1"]))
    return paths("\n\n".join(blocks))


def n_best(count, acoustic_scale=0.1):
    """The end of a pipeline, which lists the best paths as text."""
    return f" | lattice-to-nbest --n={count} --acoustic-scale={acoustic_scale} ark:- ark,t:-"
