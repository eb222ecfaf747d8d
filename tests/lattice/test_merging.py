"""Union, merge, combine, interpolation and copying with back-off."""

import math
import random
import re

import pytest
from support.equivalence import assert_close, best_per_words, n_best
from support.lattices import entry, paths, random_archive
from support.recipe import make_up

from kaldi_py.lattice.combine import merging
from kaldi_py.lattice.io import codec
from kaldi_py.table.reader import read_table
from kaldi_py.table.writer import TableWriter

SYSTEMS = [f'"ark:gunzip -c $DEMO/exp/{name}/decode_test/lat.1.gz|"' for name in ("tri1", "tri2")]
PRUNE = "lattice-prune --acoustic-scale=0.1 --beam=2 {} ark:{}.ark; "
PRUNED = PRUNE.format(SYSTEMS[0], "a") + PRUNE.format(SYSTEMS[1], "b")
TOOLS = ["lattice-union", "lattice-combine", "lattice-interp", "kaldi-py merge"]


@pytest.fixture
def inputs(tmp_path):
    """`inputs(a=text, ...)` writes each archive to a file of that name, and lists its paths."""

    def write(**archives):
        for name, text in archives.items():
            (tmp_path / name).write_text(text)
        return [paths(text) for text in archives.values()]

    return write


def pooled(*listings):
    keys = dict.fromkeys(key for listing in listings for key in listing)
    return {key: sorted(p for listing in listings for p in listing.get(key, [])) for key in keys}


def ten_best(ours, *tables):
    listings = [paths(ours.text(f"lattice-to-nbest --n=10 {name} ark,t:-")) for name in tables]
    ranked = [{key.rpartition("-")[0]: v} for listing in listings for key, v in listing.items()]
    return {
        key: sorted(sorted(listed, key=lambda path: path[2] + path[3])[:10])
        for key, listed in best_per_words(pooled(*ranked)).items()
    }


def archives(names, **shape):
    return {name: random_archive(name, num_words=2, **shape) for name in names}


@pytest.mark.parametrize("ties", [True, False])
def test_union_keeps_the_best_path_of_each_word_sequence(ours, inputs, ties):
    expected = best_per_words(pooled(*inputs(**archives("ab", ties=ties))))
    assert_close(paths(ours.text("lattice-union ark:a ark:b ark,t:-")), expected)


@pytest.mark.parametrize("ties", [True, False])
def test_a_union_too_large_to_determinize_has_the_same_paths(inputs, tmp_path, monkeypatch, ties):
    monkeypatch.setattr(merging, "_DETERMINIZE_BYTES", 1)
    monkeypatch.setattr(merging, "_BYTES_PER_INPUT_ARC", 0)
    expected = best_per_words(pooled(*inputs(**archives("abc", ties=ties, max_states=12))))
    tables = [read_table(f"ark:{tmp_path / name}", codec.read_lattice) for name in "abc"]
    with TableWriter(f"ark,t:{tmp_path}/out", codec.write_lattice) as writer:
        for group in zip(*tables, strict=True):
            merged, exact_beam = merging.merge([lattice for _, lattice in group])
            assert exact_beam == math.inf
            writer.write(group[0][0], merged)
    found = paths((tmp_path / "out").read_text())
    if ties:
        # Equal totals go to the earlier lattice, whatever their split.
        found, expected = (
            {key: [(p[0], (), p[2] + p[3]) for p in listed] for key, listed in listing.items()}
            for listing in (found, expected)
        )
    assert_close(found, expected)


def test_a_union_that_explodes_either_way_keeps_the_best_paths(ours, tmp_path):
    rng = random.Random(0)
    for name in "ab":
        arcs = [f"{s} {s + 1} {w} {rng.uniform(0, 99):.3f},0,1" for s in range(60) for w in (1, 2)]
        (tmp_path / name).write_text(entry("u", " | ".join([*arcs, "60"])))
    result = ours.run("lattice-union ark:a ark:b ark:union")
    assert result.returncode == 0 and b"some word sequences occur twice" in result.stderr
    assert_close(ten_best(ours, "ark:union"), ten_best(ours, "ark:a", "ark:b"), tolerance=0.03)


@pytest.mark.parametrize("tool", ["lattice-union", "lattice-interp --alpha=0.3"])
def test_two_real_systems_give_kaldis_best_paths(ours, kaldi, tool):
    script = f"{PRUNED} {tool} ark:a.ark ark:b.ark ark:- {n_best(4)}"
    assert_close(paths(ours.text(script)), paths(kaldi(script)))


def test_the_union_of_two_whole_decodes_stays_small(ours, tmp_path):
    result = ours.run(f"lattice-union {' '.join(SYSTEMS)} ark:union.ark")
    assert result.returncode == 0 and b"WARNING" not in result.stderr
    size = len(ours.out("gunzip -c $DEMO/exp/tri?/decode_test/lat.1.gz"))
    assert (tmp_path / "union.ark").stat().st_size < 10 * size

    assert_close(ten_best(ours, "ark:union.ark"), ten_best(ours, *SYSTEMS), tolerance=0.03)


def test_merge_keeps_utterances_that_only_some_archives_have(ours, inputs):
    listings = inputs(
        a=entry("u2", "A") + entry("u4", "B"),
        b=entry("u1", "D") + entry("u3", "F") + entry("u4", "H"),
        c=entry("u0", "epsilons") + entry("u1", "A") + entry("u2", "D") + entry("u5", "H"),
    )
    expected = best_per_words(pooled(*listings))
    ours.out("lattice-copy ark:b ark,scp:b.ark,b.scp; gzip -k c")
    for arguments in ["a b c.gz", "ark:a ark,s,cs:b ark,s,cs:c", "ark:a scp:b.scp ark,o:c"]:
        output = ours.text(f"python -m kaldi_py.lattice merge {arguments} ark,t:-")
        assert output.count("u") == 6
        assert_close(paths(output), expected)


def test_merge_replaces_a_file_only_when_it_is_given_as_a_table(ours, inputs, tmp_path):
    inputs(a=entry("u", "A"), b=entry("u", "B"), c=entry("u", "D"))
    assert "ark:c" in ours.error("kaldi-py merge a b c")
    assert (tmp_path / "c").read_text() == entry("u", "D")
    assert len(paths(ours.text("kaldi-py merge a b ark:c; lattice-copy ark:c ark,t:-"))["u"]) == 5


def test_merge_takes_only_decodes_whose_words_agree(ours, tmp_path):
    make_up(tmp_path, b"u a\n", [entry("u", "0 1 1 0,0,1 | 1")], [b"a", b"b"])
    make_up(tmp_path / "other", b"u a\n", [entry("u", "0 1 2 0,0,1 | 1")], [b"a", b"b", b"c"])
    assert len(paths(ours.text("kaldi-py merge decode other/decode -o ark,t:-"))["u"]) == 2
    assert "exists" in ours.error("kaldi-py merge decode other/decode -o decode/lat.1.gz")
    ours.out("sed -i s/^a/A/ other/graph/words.txt")
    assert "differ" in ours.error("kaldi-py merge decode other/decode -o out")


def test_merging_a_decode_with_its_rescoring_keeps_the_best_paths(ours):
    decode, lms = "$DEMO/exp/tri1/decode_test", "$DEMO/data/lm/{bigram.G.fst,trigram.arpa.gz}"
    ours.out(f"kaldi-py rescore {decode} {lms} new")
    result = ours.run(f"kaldi-py merge {decode}/lat.1.gz new/lat.1.gz merged")
    assert result.returncode == 0 and b"may keep a dearer path" in result.stderr
    distinct = "--distinct ark:merged"
    expected = ten_best(ours, f"ark:{decode}/lat.1.gz", "ark:new/lat.1.gz")
    assert_close(ten_best(ours, distinct), expected, tolerance=0.03)


def test_merge_refuses_a_repeated_key_and_empty_archives(ours, inputs):
    inputs(a=entry("u", "A") * 2, b="")
    assert "occurs twice" in ours.error("kaldi-py merge a b out")
    assert "no lattices" in ours.error("kaldi-py merge b b out")


def test_combine_gives_each_system_its_share_of_probability(ours, inputs):
    def normalized(listed, share):
        scaled = [(words, ids, 2 * graph, acoustic / 4) for words, ids, graph, acoustic in listed]
        total = sum(math.exp(-path[2] - path[3]) for path in scaled)
        return [(w, ids, graph + math.log(total / share), a) for w, ids, graph, a in scaled]

    systems = zip(inputs(**archives("abc", ties=False)), [0.1, 0.3, 0.6], strict=True)
    expected = pooled(*({k: normalized(v, p) for k, v in s.items() if v} for s, p in systems))
    options = "--lm-scale=2 --inv-acoustic-scale=4 --lat-weights=1:3:6"
    found = paths(ours.text(f"lattice-combine {options} ark:a ark:b ark:c ark,t:-"))
    assert_close(found, dict(sorted(expected.items())))


def test_combine_leads_to_kaldis_mbr_output(same_as_kaldi):
    same_as_kaldi(
        f"lattice-combine --inv-acoustic-scale=14 --lat-weights=0.4:0.6 {' '.join(SYSTEMS)} ark:-"
        " | lattice-mbr-decode ark:- ark,t:-"
    )


@pytest.mark.parametrize("weights", ["1", "1:2:3", "1:x", "-1:2", "0:0", "1:nan", "inf:1"])
def test_combine_refuses_unusable_weights(ours, inputs, weights):
    inputs(a=entry("u", "A"))
    message = ours.error(f"lattice-combine --lat-weights={weights} ark:a ark:a ark:-")
    assert "weights" in message.splitlines()[-1]


def test_combine_fails_when_half_the_lattices_are_missing(ours, inputs):
    inputs(a=entry("u", "A") + entry("v", "A"), b=entry("u", "B"))
    result = ours.run("lattice-combine ark:a ark:b ark,t:-")
    assert result.returncode == 1 and list(paths(result.stdout)) == ["u", "v"]


@pytest.mark.parametrize("alpha", [0, 0.25, 1])
def test_interp_mixes_the_costs_of_shared_word_sequences(ours, inputs, alpha):
    first, second = inputs(**archives("ab"))
    expected = {
        key: sorted(
            (words, ids, alpha * g + (1 - alpha) * other[2], alpha * a + (1 - alpha) * other[3])
            for words, ids, g, a in listed
            for other in second[key]
            if other[0] == words
        )
        for key, listed in first.items()
    }
    found = paths(ours.text(f"lattice-interp --alpha={alpha} ark:a ark:b ark,t:-"))
    assert_close(found, {key: listed for key, listed in expected.items() if listed})


def test_copy_backoff(same_as_kaldi, tmp_path):
    (tmp_path / "a").write_text(entry("u", "A") + entry("v", "cycle") + entry("w", "D"))
    (tmp_path / "b").write_text(entry("x", "F") + entry("w", "empty") + entry("u", "B"))
    same_as_kaldi("lattice-copy-backoff ark:a ark:b ark:-")


@pytest.mark.parametrize(
    "tool, written",
    [
        ("lattice-union", "empty no_path dead_end epsilons both_empty only_first last"),
        ("lattice-combine", "empty no_path dead_end epsilons only_first last"),
        ("lattice-interp", "dead_end epsilons last"),
        (
            "kaldi-py merge",
            "empty no_path dead_end epsilons both_empty only_first last only_second",
        ),
    ],
)
def test_odd_lattices_and_missing_keys_lose_no_others(ours, inputs, tool, written):
    odd = ["empty", "no_path", "dead_end", "epsilons"]
    both = entry("both_empty", "empty")
    inputs(
        a="".join(map(entry, odd, odd, strict=True))
        + both
        + entry("only_first", "A")
        + entry("last", "A"),
        b="".join(entry(key, "H") for key in [*odd, "only_second"]) + both + entry("last", "A"),
    )
    result = ours.run(f"{tool} ark:a ark:b ark,t:-")
    found = paths(result.stdout)
    assert result.returncode == 0 and list(found) == written.split()
    assert all(listed for key, listed in found.items() if key != "both_empty")
    assert "merge" in tool or re.search(rb"WARNING.*only_first in b", result.stderr)


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("case, cause", [("cycle", "cycle"), ("nan", "NaN")])
def test_a_cycle_or_a_nan_is_blamed_on_its_archive(ours, tmp_path, tool, case, cause):
    (tmp_path / "good").write_text(entry("u", "A"))
    (tmp_path / "bad").write_text(entry("u", case))
    assert re.search(f"bad: utterance u: .*{cause}", ours.error(f"{tool} ark:good ark:bad ark:out"))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("tool", [*TOOLS, "lattice-copy-backoff"])
def test_damage_past_the_last_key_is_noticed(ours, tmp_path, tool):
    (tmp_path / "a").write_text(entry("u", "A"))
    (tmp_path / "b").write_text(entry("u", "A") + "v nonsense")
    assert "utterance v" in ours.error(f"{tool} ark:a ark:b ark:out")


def test_kaldi_reads_what_we_write(ours, live_kaldi):
    for tool in TOOLS:
        ours.out(f"{tool} {' '.join(SYSTEMS)} ark:out.ark")
        script = "lattice-best-path --acoustic-scale=0.1 ark:out.ark ark,t:-"
        assert live_kaldi.out(script) == ours.out(script)
