"""`kaldi-py results` gives `score`'s figures, as the lattices give them today."""

import csv
import io
import json
import os
import shutil

import pytest
from support import DEMO
from support.recipe import DEV, GRAPH_DIR, TEST, add_filter, decode_again, lay_out

import kaldi_py
from kaldi_py.reporting.results.baseline import holm

TRI2 = "exp/tri2/decode_test"


@pytest.fixture(autouse=True)
def recipe(tmp_path, monkeypatch):
    shutil.copytree(DEMO, tmp_path, dirs_exist_ok=True)
    if not (tmp_path / "exp/tri2/graph").exists():
        (tmp_path / "exp/tri2/graph").symlink_to("../tri1/graph")
    monkeypatch.chdir(tmp_path)


def score(ours, decode, options="", data=None):
    data = data or ("dev" if "dev" in decode else "test")
    return ours.text(f"kaldi-py score {options} data/{data} {GRAPH_DIR} {decode}").partition("\n")[
        0
    ]


def is_figure_of(line, figure):
    counts, cell = figure.counts, figure.cell.file_name(figure.measure)
    return f"[ {counts.errors} / {counts.words}," in line and line.endswith(cell)


def files():
    return sorted(f"{folder}/{name}" for folder, _, names in os.walk("exp") for name in names)


def test_unscored_decodes_are_scored_in_memory_and_then_taken_as_they_lie(ours):
    before = files()
    table = kaldi_py.results("exp")
    assert files() == before
    assert (table.systems, table.test_sets) == (["tri1", "tri2"], ["dev", "test"])
    assert ours.text("kaldi-py results exp") == f"{table}\n"
    assert json.loads(ours.out("kaldi-py results exp --json")) == table.as_dict()
    for figure in table.figures.values():
        assert is_figure_of(score(ours, figure.decode), figure)
        assert (figure.source, figure.tuned_here) == ("memory", True)
    stored = kaldi_py.results("exp").figures
    assert [(f.source, f.counts) for f in stored.values()] == [
        ("stored", figure.counts) for figure in table.figures.values()
    ]


def test_write_leaves_what_score_leaves(ours, tmp_path):
    ours.out("cp -r exp other; kaldi-py results exp --write --tune-on dev; mv exp ours")
    ours.out("mv other exp")
    score(ours, DEV), score(ours, TEST, f"--params-from {DEV}"), score(ours, TRI2)
    ours.out("diff -r -x log -x kaldi_py.json ours exp")


@pytest.mark.parametrize("has_record", [True, False])
@pytest.mark.parametrize("write", [True, False])
def test_a_stale_figure_is_never_shown(ours, has_record, write):
    old = score(ours, DEV)
    if not has_record:
        os.remove(f"{DEV}/kaldi_py.json")
    assert kaldi_py.results(DEV)["tri1", "dev"].source == "stored"
    decode_again(ours, DEV)
    figure = kaldi_py.results(DEV, write=write)["tri1", "dev"]
    assert figure.source == ("written" if write else "memory")
    assert kaldi_py.results(DEV)["tri1", "dev"].source == ("stored" if write else "memory")
    assert not is_figure_of(old, figure) and is_figure_of(score(ours, DEV), figure)


@pytest.mark.parametrize("is_scored", [True, False])
@pytest.mark.parametrize("options", ["", "--decode-mbr true --min-lmwt 16 --word-ins-penalty 0"])
def test_settings_travel_whole_from_the_set_that_is_tuned_on(ours, options, is_scored):
    score(ours, DEV, options)
    if is_scored:
        score(ours, TEST)
    table = kaldi_py.results("exp", tune_on="dev")
    figure = table["tri1", "test"]
    assert (figure.chosen_on, figure.tuned_here, figure.edges) == (DEV, False, [])
    assert is_figure_of(score(ours, TEST, f"--params-from {DEV}"), figure)
    assert table["tri2", "test"].tuned_here and "tri2 has no figure on dev" in str(table)


def test_a_cell_from_another_decode_of_the_same_set_is_marked(ours):
    score(ours, DEV), score(ours, TRI2)
    for dev, is_marked in ((DEV, False), (TRI2, True)):
        score(ours, TEST, f"--params-from {dev}")
        assert kaldi_py.results("exp")["tri1", "test"].tuned_here == is_marked
        assert kaldi_py.compare(TEST, TRI2).origins[0].tuned_here == is_marked
        printed = ours.text(f"kaldi-py compare {TEST} {TRI2}")
        assert printed.count("tuned on this set") == 1 + is_marked


def test_characters(ours):
    table = kaldi_py.results("exp", unit="char", baseline="tri1")
    assert table["tri2", "test"].p_value and not table.notes[1:]
    assert is_figure_of(score(ours, DEV, "--unit char"), table["tri1", "dev"])
    assert kaldi_py.results("exp").measure == "cer"
    score(ours, TEST)
    assert kaldi_py.results("exp").measure == "wer"
    assert (
        kaldi_py.results("exp", unit="char")["tri1", "test"].counts == table["tri1", "test"].counts
    )


def test_the_baseline_allows_for_the_number_of_comparisons(ours):
    ours.out(f"mkdir exp/worse; cp -r {TEST} {GRAPH_DIR} exp/worse; cp -r {TEST} {TEST}_same")
    decode_again(ours, "exp/worse/decode_test")
    table = kaldi_py.results("exp", baseline="exp/tri1/")
    worse, tri2 = table["worse", "test"], table["tri2", "test"]
    assert tri2.p_value == kaldi_py.compare(TEST, TRI2).by_utterance.p_value
    assert worse.significant and worse.adjusted_p_value == 3 * worse.p_value
    assert table["tri1/same", "test"].p_value is None
    assert f"{worse.percent:.2f} *" in str(table)
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_a_decode_that_cannot_be_scored_does_not_stop_the_rest(ours):
    ours.out(f"truncate -s 999 {TRI2}/lat.2.gz; mkdir -p exp/mono/decode_dev/log")
    ours.out(f"rm {DEV}/num_jobs {DEV}/lat.2.gz")
    table = kaldi_py.results("exp")
    assert [p.decode for p in table.problems] == ["exp/mono/decode_dev", TRI2]
    assert "lat.2.gz" in table.problems[1].reason and f"{TRI2} failed: " in str(table)
    assert table["tri1", "dev"].partial and not table["tri1", "test"].partial
    assert "no decode has a figure" in ours.error("kaldi-py results exp/tri2")
    assert "no decode below data" in ours.error("kaldi-py results data")
    assert "one of dev, test, not 'eval'" in ours.error("kaldi-py results exp --tune-on eval")


def test_rows_and_columns_of_the_usual_layouts(ours):
    copies = "decode decode_tg_dev decode_dev_sw1_fg decode_dev.si decode_dev_hires decode_x"
    ours.out(f"mkdir -p exp/chain/tdnn10 exp/tri1_lats; cp {DEV}/* exp/tri1_lats")
    ours.out(f"for d in {copies}; do cp -r {DEV} exp/chain/tdnn10/$d; done")
    ours.out("cp -r data/dev data/dev_hires; ln -s tri1 exp/best; ln -s .. exp/tri2/loop")
    table = kaldi_py.results("exp", graph=GRAPH_DIR)
    variants = ["decode", "decode_dev_hires", "si", "sw1_fg", "tg", "x"]
    assert table.systems == [*(f"chain/tdnn10/{name}" for name in variants), "tri1", "tri2"]
    assert table.test_sets == ["dev", "test"] and not table.problems
    assert len({table[system, "dev"].counts for system in table.systems[:-1]}) == 1


def test_names_stay_text(ours):
    names = ["=1+2", "007", "a|*b*_<i>\x1b", "普通话"]
    for name in names:
        shutil.copytree("exp/tri2", f"exp/{name}")
    table = kaldi_py.results("exp")
    rows = list(csv.reader(io.StringIO(table.render("csv"))))
    assert {"'=1+2", "'007", "普通话"} < {row[0] for row in rows}
    assert rows[-1][1:] == ["", "", f"{table['tri2', 'test'].percent:.2f}", "tuned here"]
    assert r"| a\|\*b\*\_\<i\>\\x1b |" in table.render("markdown")
    assert "\x1b" not in str(table) and set(names) < set(table.as_dict()["systems"])


def test_an_output_replaces_only_a_table(ours, tmp_path):
    ours.out("for n in 1 2; do kaldi-py results exp/tri2 -o t.csv; done")
    assert (tmp_path / "t.csv").read_text().startswith("system,test wer,test remarks\ntri2,")
    assert "is not a table of results" in ours.error("kaldi-py results exp -o data/dev/text")


SCLITE = """
awk '{printf "%s A s 0 1000", $1; $1 = ""; print}' data/test/text > data/test/stm
for system in tri1 tri2; do for w in 5 14; do
  d=exp/$system/decode_test/score_${w}_0.0; mkdir $d; cp data/test/stm $d
  lattice-best-path --lm-scale=$w --word-symbol-table=exp/tri1/graph/words.txt \
    "ark:gunzip -c $d/../lat.*.gz|" ark:/dev/null 2>&1 | grep ^test |
    awk '{for (i = 2; i <= NF; i++) print $1, "A", i, 1, $i}' > $d/test.ctm
  kaldi-py sclite -r $d/stm stm -h $d/test.ctm ctm -o sum rsum pra
done; done
"""


def test_sclites_results(ours):
    ours.out(SCLITE)
    folder = f"{TEST}/score_14_0.0"
    direct = kaldi_py.compare(
        *(f"{d}/score_14_0.0/test.ctm" for d in (TEST, TRI2)), ref=f"{folder}/stm"
    )
    table = kaldi_py.results("exp", baseline="tri1")
    figure = table["tri1", "test"]
    assert (figure.source, figure.cell.lm_weight) == ("sclite", 14)
    assert figure.counts.errors == direct.a.counts.errors
    assert table["tri2", "test"].p_value == pytest.approx(direct.by_utterance.p_value, abs=0.05)

    ours.out(f"rm {folder}/*.raw; touch -d tomorrow {TEST}/lat.1.gz")
    assert kaldi_py.results(TEST)["tri1", "test"].percent == pytest.approx(figure.percent, abs=0.1)
    score(ours, TRI2)
    sources = [kaldi_py.results(TRI2, nist=nist)["tri2", "test"].source for nist in (False, True)]
    assert sources == ["stored", "sclite"]

    decode_again(ours, TEST)
    ours.out(f"sed -i 1d data/test/stm; touch -d tomorrow data/test/stm {TEST}/lat.1.gz")
    reasons = [problem.reason for problem in kaldi_py.results("exp", nist=True).problems]
    assert [reason.split()[1] for reason in reasons] == ["lattices", "references"]


def test_jobs_on_a_cluster_give_the_same_table(ours):
    launcher = """#!/bin/bash
IFS=: read first last <<< ${1#JOB=}; log=$2; shift 2
for n in $(seq $first $last); do echo >> launched; bash -c "${*//JOB/$n}" > ${log//JOB/$n}; done
"""
    os.makedirs("local", exist_ok=True)
    add_filter(ours.directory, "queue.pl", launcher)
    assert ours.out("kaldi-py results exp --cmd local/queue.pl") == ours.out("kaldi-py results exp")
    assert len((ours.directory / "launched").read_text()) == 6


def test_a_set_that_is_just_called_data(tmp_path):
    lay_out(tmp_path / "all/kjv")
    assert list(kaldi_py.results("all").figures) == [("kjv", "kjv")]
