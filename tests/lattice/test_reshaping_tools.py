"""Projecting, reversing, minimizing and comparing lattices, and the scripts that need them."""

import pytest
from support import needs_corpus
from support.equivalence import assert_close
from support.lattices import entry, paths, random_archive

REAL = '"ark:gunzip -c $DEMO/exp/tri1/decode_test/lat.1.gz|"'
RAW = '"ark:gunzip -c $CORPUS/kjv/raw/lat.1.gz|"'
ODD = "".join(entry(case, case) for case in ("empty", "no_path", "dead_end", "epsilons", "cycle"))
RESHAPERS = {
    "words": "lattice-project",
    "ids": "lattice-project --project-output=false",
    "reverse": "lattice-reverse",
}
MINIMIZERS = {
    "minimize": "lattice-minimize",
    "unpushed_ids": "lattice-minimize --push-strings=false",
    "unpushed": "lattice-minimize --push-strings=false --push-weights=false",
}


@pytest.mark.parametrize("name", RESHAPERS | MINIMIZERS)
def test_real_lattices_give_kaldis_bytes(same_as_kaldi, name):
    same_as_kaldi(f"{(RESHAPERS | MINIMIZERS)[name]} {REAL} ark:-")


@pytest.mark.parametrize("name", RESHAPERS)
def test_odd_lattices_of_both_forms_give_kaldis_bytes(same_as_kaldi, tmp_path, name):
    (tmp_path / "in").write_text(random_archive(1) + ODD)
    same_as_kaldi(
        f"{RESHAPERS[name]} ark:in ark:-; lattice-copy --write-compact=false ark:in ark:- |"
        f" {RESHAPERS[name]} ark:- ark,t:-"
    )


@pytest.mark.parametrize("name", MINIMIZERS)
def test_minimizing_random_lattices(ours, same_as_kaldi, tmp_path, name):
    archive = random_archive(1)
    (tmp_path / "in").write_text(archive)
    kept = paths(ours.text(f"{MINIMIZERS[name]} ark:in ark,t:-"))
    assert {key: kept.get(key, []) for key in paths(archive)} == paths(archive)
    same_as_kaldi(f"lattice-prune --beam=999 ark:in ark:- | {MINIMIZERS[name]} ark:- ark,t:-")


def test_minimizing_keeps_each_paths_split_of_its_cost(ours):
    lattice = entry("u", "0 1 1 0,0, | 0 2 2 0,0, | 1 3 3 1,0, | 2 3 3 0,1, | 3 0,0,")
    output = ours.text("lattice-minimize --push-weights=false ark:- ark,t:-", lattice.encode())
    assert paths(output) == paths(lattice)


SECOND_LATTICES = {
    "same": "0 1 1 1,2,1_2 | 0 1 2 1,1,1_3 | 1 0,0,",
    "moved": "0 1 0 0,1,1 | 1 2 1 2,0,2 | 1 2 2 1,0,3 | 2 0,0,",
    "with_a_worse_copy": "0 1 1 1,2,1_2 | 0 1 1 5,2,1_2 | 0 1 2 1,1,1_3 | 1 0,0,",
    "within_delta": "0 1 1 1.05,2,1_2 | 0 1 2 1,1,1_3 | 1 0,0,",
    "dearer": "0 1 1 1.2,2,1_2 | 0 1 2 1,1,1_3 | 1 0,0,",
    "other_word": "0 1 3 1,2,1_2 | 0 1 2 1,1,1_3 | 1 0,0,",
    "other_id": "0 1 1 1,2,1_4 | 0 1 2 1,1,1_3 | 1 0,0,",
    "longer": "0 1 1 1,2,1_2 | 0 1 2 1,1,1_3 | 1 0,0,7",
    "fewer_paths": "0 1 1 1,2,1_2 | 1 0,0,",
    "more_paths": "0 1 1 1,2,1_2 | 0 1 2 1,1,1_3 | 0 1 3 1,1,1_3 | 1 0,0,",
    "no_path": "no_path",
}


def test_equivalence_is_judged_and_logged_as_by_kaldi(ours, same_as_kaldi, tmp_path):
    first = [entry(key, SECOND_LATTICES["same"]) for key in [*SECOND_LATTICES, "unmatched"]]
    (tmp_path / "a").write_text("".join(first))
    (tmp_path / "b").write_text("".join(entry(*case) for case in SECOND_LATTICES.items()))
    script = r"""for options in '' --max-error-proportion={0.1,0.6,'0.5 --delta=1'}; do
      lattice-equivalent --num-paths=60 $options ark:a ark:b 2> log || echo $?
      sed -E '1d; s/ \([^ ]*//' log
    done"""
    same_as_kaldi(script)
    assert "4 were equivalent, 7 were not; for 1," in ours.text(script)


def test_real_lattices_are_equivalent_until_pruned(ours):
    ours.out(f"lattice-minimize {REAL} ark:- | lattice-equivalent {REAL} ark:-")
    pruned = ours.run(f"lattice-prune --beam=20 {REAL} ark:- | lattice-equivalent {REAL} ark:-")
    assert pruned.returncode == 1


def test_comparing_nothing_proves_no_equivalence(ours):
    assert "nothing was compared" in ours.error(f"lattice-equivalent ark:/dev/null {REAL}")


def test_composing_keeps_the_cost_of_each_frame(ours, tmp_path):
    (tmp_path / "in").write_text(
        entry("u", "0 1 1 7 0.5,10 | 1 2 2 0 0.25,20 | 2 3 3 0 0.125,30 | 3")
    )
    (tmp_path / "lm").write_text(entry("u", "0 1 7 7 2,0 | 1"))
    output = ours.text("lattice-compose --write-compact=false ark:in ark:lm ark,t:-")
    assert output.split() == "u 0 1 1 7 2.5,10 1 2 2 0 0.25,20 2 3 3 0 0.125,30 3".split()


@needs_corpus
def test_rescoring_undeterminized_lattices_keeps_kaldis_frames(ours, live_kaldi):
    """The end of steps/lmrescore_const_arpa_undeterminized.sh, on a decoder's own output."""
    ours.out(
        f"lattice-prune --acoustic-scale=0.08 --beam=2 {RAW} ark:- |"
        " lattice-determinize ark:- ark:- | lattice-scale --acoustic-scale=0 ark:- ark:lm"
    )
    script = f"lattice-project ark:lm ark:- | lattice-compose --write-compact=false {RAW} ark:-"
    ours.out(f"{script} ark:ours")
    live_kaldi.out(f"{script} ark:theirs")

    def frames(name):
        text = live_kaldi.text(f"lattice-copy --write-compact=false ark:{name} ark,t:-")
        arcs = (line.split() for line in text.splitlines())
        return {(arc[2], arc[4].split(",")[1]) for arc in arcs if len(arc) == 5 and arc[2] != "0"}

    def best(name):
        return paths(live_kaldi.out(f"lattice-1best --acoustic-scale=0.08 ark:{name} ark,t:-"))

    assert frames("ours") == frames("theirs")
    assert_close(best("ours"), best("theirs"), tolerance=0.1)


def test_get_roc_finds_its_lines_in_the_log(same_as_kaldi):
    """The two commands by which egs/hi_mia/w1/local/get_roc.sh reads the log."""
    same_as_kaldi(
        f"lattice-best-path --word-symbol-table=$GRAPH/words.txt {REAL} ark:/dev/null 2> log;"
        " grep lattice-best-path.cc:99 log | awk '{print $5,$12}'; awk '{print NF}' log"
    )
