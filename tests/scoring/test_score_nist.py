"""`score --nist` against the recipes' pipelines on Kaldi and SCTK, and what reads its results."""

import os
import shutil

import pytest
from support import DEMO, KALDI_BIN, KALDI_SOURCE, Shell, digest
from support.long_recordings import make_long_recording
from support.nist import HAS_SCTK, SCTK, without_dates
from support.recipe import DEV, GRAPH_DIR, TEST, add_filter, decode_again

import kaldi_py
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.scoring.current import current_result
from kaldi_py.scoring.held_out import choose_decoding
from kaldi_py.scoring.result import StaleResults

DATA = "data/dev_nist"
GRID = "--min-lmwt 11 --max-lmwt 12 --word-ins-penalty 0.0,8.0"
SCORE_DEV = f"kaldi-py score --nist {DATA} {GRAPH_DIR} {DEV}"
SCORE_TEST = f"kaldi-py score --nist data/test_nist {GRAPH_DIR} {TEST}"
ALIGN = f"lattice-align-words {GRAPH_DIR}/phones/word_boundary.int exp/tri1/final.mdl ark:- ark:-"
PENALTY = "lattice-add-penalty --word-ins-penalty=$wip ark:- ark:-"
PLACE = f"""$UTILS/int2sym.pl -f 5 {GRAPH_DIR}/words.txt |
  $UTILS/convert_ctm.pl {DATA}/segments {DATA}/reco2file_and_channel"""
PIPELINES = {
    "": f"""lattice-scale --lm-scale=$lmwt ark:- ark:- | {PENALTY} | lattice-1best ark:- ark:- |
      {ALIGN} | nbest-to-ctm --frame-shift=$shift ark:- - | {PLACE}""",
    "--decode-mbr true --beam 7": f"""lattice-scale --inv-acoustic-scale=$lmwt ark:- ark:- |
      {PENALTY} | lattice-prune --beam=7 ark:- ark:- |
      {ALIGN.replace(" ", " --max-expand=10 ", 1)} |
      lattice-to-ctm-conf --frame-shift=$shift ark:- - | {PLACE} | sort -k1,1 -k2,2 -k3,3nb""",
}


@pytest.fixture(autouse=True)
def recipe(tmp_path, monkeypatch):
    shutil.copytree(DEMO, tmp_path, symlinks=True, dirs_exist_ok=True)
    (tmp_path / "local").mkdir()
    monkeypatch.chdir(tmp_path)


def score(decode=DEV, data=DATA, **options):
    return kaldi_py.score(data, GRAPH_DIR, decode, nist=True, **options)


def counts_line(text):
    return text[text.index("%WER") : text.index("]") + 1]


@pytest.mark.parametrize(
    ("options", "shift"), [*((options, 0.01) for options in PIPELINES), ("", 0.03)]
)
def test_the_files_of_kaldi_and_sctk(ours, recorded, tmp_path, options, shift):
    (tmp_path / "exp/tri1/frame_shift").write_text(f"{shift}\n")
    summary = ours.text(
        f"$ROOT/scripts/score_sclite.sh {GRID} {options} --subset a=dev0 {DATA} {GRAPH_DIR} {DEV}"
    )
    best = os.path.dirname(summary.split("\n")[0].split()[-1])
    listing = f"tail -n +1 {DEV}/score_*/*.{{ctm,sys,raw}} {best}/*.{{dtl,lur,pra}}"
    mine = ours.out(f"{listing}; tail -q -n +8 {best}/*.{{prf,sgml}}; rm -r {DEV}/score_*")
    hubscr = f"hubscr.pl -V -l english -h hub5 -g {DATA}/glm -r"
    script = f"""UTILS={KALDI_SOURCE}/egs/wsj/s5/utils shift={shift}
    for lmwt in 11 12; do for wip in 0.0 8.0; do
      cell={DEV}/score_${{lmwt}}_$wip; ctm=$cell/dev_nist.ctm; mkdir $cell
      gunzip -c {DEV}/lat.*.gz | {PIPELINES[options]} | grep -v '<UNK>' > $ctm
      grep -v ^dev1 $ctm > $ctm.a; grep -v ^dev1 {DATA}/stm > stm.a
      {{ {hubscr} {DATA}/stm $ctm; {hubscr} stm.a $ctm.a; }} > /dev/null
    done; done; {listing}; tail -q -n +8 {best}/*.{{prf,sgml}}"""

    def comparable(output):
        lines = without_dates(output).split(b"\n")
        return [line for line in lines if not line.startswith((b"Ref file", b"Hyp file"))]

    def theirs():
        output = comparable(Shell(tmp_path, [KALDI_BIN, SCTK]).out(script))
        assert comparable(mine) == output
        return digest(b"\n".join(output))

    available = bool(KALDI_BIN and KALDI_SOURCE and HAS_SCTK)
    assert digest(b"\n".join(comparable(mine))) == recorded(theirs, available)


def test_every_interface_gives_one_figure(ours, tmp_path):
    summary = ours.text(f"{SCORE_DEV} --decode-mbr true {GRID}")
    line, report = counts_line(summary), summary.split("\n")[0].split()[-1]
    called = score(decode_mbr=True, min_lmwt=11, max_lmwt=12, word_ins_penalty="0.0,8.0")
    assert called.summary.split("\n")[0] == summary.split("\n")[0]
    ctm = report.removesuffix(".filt.sys")
    for command in (
        f"wer --glm {DATA}/glm {DATA}/stm {ctm}",
        f"report {DEV}",
        f"report --glm {DATA}/glm {DATA}/stm {ctm}",
        f"compare {DEV} {ctm}",
    ):
        assert counts_line(ours.text(f"kaldi-py {command}")) == line, command
    assert line.split()[1] in ours.text("kaldi-py results exp")
    assert [path.parent for path in tmp_path.glob(f"{DEV}/*/*.pra")] == [(tmp_path / report).parent]
    assert {"speaker", "Half"} <= {each.name for each in kaldi_py.report(DEV).breakdowns}


def test_the_best_cell_is_the_first_that_sclites_one_decimal_gives(ours):
    report = ours.text(SCORE_DEV).split("\n")[0].split()[-1]
    sums = ours.text(f"grep Sum {DEV}/score_*/*.sys").splitlines()
    assert len(sums) == 33
    assert min(sums, key=lambda line: float(line.split("|")[3].split()[4])).startswith(report)


def test_swbds_penalty_travels_in_the_usual_units(ours):
    ours.out(f"{SCORE_DEV} --min-lmwt 10 --max-lmwt 10 --word-ins-penalty 20")
    assert str(choose_decoding(DecodeDir(DEV)).weighting) == "LM weight 10 and penalty 2"
    words = ours.text(f"cut -d' ' -f5 {DEV}/score_10_20/*.ctm").split()
    lines = ours.text(f"kaldi-py transcribe {GRAPH_DIR} {DEV}").splitlines()
    assert [word for line in lines for word in line.split()[1:] if word != "<UNK>"] == words
    assert "/score_10_20.0/" in ours.text(f"{SCORE_TEST} --params-from {DEV}")
    assert "/score_10_2/" in ours.text(f"{SCORE_TEST} --params-from {DEV} --decode-mbr true")
    plain = f"kaldi-py score data/test {GRAPH_DIR} {TEST} --params-from {DEV}"
    assert "/wer_10_2\n" in ours.text(plain)


def test_a_held_out_cell_is_the_only_one_left(ours, tmp_path):
    ours.out(f"{SCORE_DEV} {GRID} --decode-mbr true --beam 5; {SCORE_TEST}")
    ours.out(f"mkdir {TEST}/score_5_0.0; echo Sum > {TEST}/score_5_0.0/ctm.sys")
    ours.out(f"echo mine > {TEST}/score_7_0.0/notes")
    summary = ours.text(f"{SCORE_TEST} --params-from {DEV}")
    assert "with MBR at beam 5" in summary and "1 earlier reports were moved" in summary
    (line,) = ours.text(f"grep Sum {TEST}/score_*/*.sys").splitlines()
    assert line.startswith(summary.split("\n")[0].split()[-1])
    assert (tmp_path / TEST / "score_7_0.0/notes").exists()
    assert (tmp_path / TEST / "scoring_kaldi/superseded/score_5_0.0/ctm.sys").exists()


def test_search_goes_past_the_edge():
    narrow = {"min_lmwt": 4, "max_lmwt": 6}
    found = score(**narrow, search=True)
    assert found.lm_weight > 6 and found.percent < score(**narrow).percent


@pytest.mark.parametrize(
    ("change", "role"),
    [
        (None, "lattices"),
        (f"sed -i 's/ THE / A /' {DATA}/stm", "stm"),
        (f"echo 'AND => IN / [ ] __ [ ]' >> {DATA}/glm", "glm"),
        (f"sed -i '1s/ [0-9.]* [0-9.]*$/ 900 909/' {DATA}/segments", "segments"),
        ("printf '#!/bin/sh\ngrep -v THE' > local/ctm_filter; chmod +x local/*", "filters"),
        ("echo 3 > exp/tri1/frame_subsampling_factor", "frame shift"),
    ],
)
def test_no_figure_outlives_its_inputs(ours, change, role):
    before = score(min_lmwt=11, max_lmwt=12, ignore="and")
    assert current_result(DecodeDir(DEV)).is_stored
    ours.out(change) if change else decode_again(ours, DEV)
    result = current_result(DecodeDir(DEV))
    assert result.changed == [role] and not result.is_stored
    assert kaldi_py.report(DEV).counts.errors == result.counts.errors
    assert before.counts != result.counts == score(min_lmwt=11, max_lmwt=12, ignore="and").counts


def test_stale_results_without_lattices_stop(ours):
    score()
    ours.out(f"rm {DEV}/lat.*")
    assert kaldi_py.report(DEV).counts.errors == current_result(DecodeDir(DEV)).counts.errors
    ours.out(f"sed -i 's/ THE / A /' {DATA}/stm")
    with pytest.raises(StaleResults, match="stm"):
        current_result(DecodeDir(DEV))


def test_the_later_scoring_counts_and_both_keep_their_files(tmp_path):
    plain = kaldi_py.score("data/dev", GRAPH_DIR, DEV)
    timed = score()
    assert current_result(DecodeDir(DEV)).counts == timed.counts != plain.counts
    assert (tmp_path / DEV / "scoring_kaldi/best_wer").exists()
    assert kaldi_py.report("data/dev", GRAPH_DIR, DEV).counts == plain.counts
    kaldi_py.score("data/dev", GRAPH_DIR, DEV)
    assert current_result(DecodeDir(DEV)).counts == plain.counts
    assert kaldi_py.results(DEV, nist=True).figures["tri1", "dev"].counts == timed.counts


def test_the_datas_frame_shift_is_found_again(tmp_path):
    (tmp_path / DATA / "frame_shift").write_text("0.02\n")
    score(min_lmwt=9, max_lmwt=9)
    assert current_result(DecodeDir(DEV)).is_stored


def test_a_combination_is_scored_by_mbr(ours):
    systems = f"{TEST} exp/tri2/decode_test"
    plain = ours.text(f"kaldi-py combine data/test {systems} both --graph {GRAPH_DIR} {GRID}")
    timed = score("both", "data/test_nist", min_lmwt=11, max_lmwt=12)
    assert timed.percent == pytest.approx(float(plain.split()[1]), abs=1)
    assert current_result(DecodeDir("both")).mbr_beam == float("inf")


def test_an_stm_without_the_option_is_pointed_out(ours):
    assert "give --nist" in ours.error(SCORE_DEV.replace("--nist", ""))


def test_systems_are_compared_and_tabled(ours):
    other = "exp/tri2/decode_test"
    dev, first = score(), score(TEST, "data/test_nist")
    kaldi_py.score("data/test", GRAPH_DIR, other)
    assert "score both in the same way" in ours.error(f"kaldi-py compare {TEST} {other}")
    assert kaldi_py.compare(TEST, other, ref="data/test/text").a.counts.errors == 173
    second = score(other, "data/test_nist")
    both = kaldi_py.compare(TEST, other)
    assert (both.a.counts, both.b.counts) == (first.counts, second.counts)
    assert kaldi_py.results("exp", baseline="tri1").figures["tri2", "test_nist"].p_value
    held_out = kaldi_py.results("exp", tune_on="dev_nist").figures["tri1", "test_nist"]
    assert held_out.counts == first.grid[dev.lm_weight, dev.penalty]
    assert kaldi_py.compare(TEST, other, params_from=DEV).a.counts == held_out.counts


def test_words_are_dropped_by_name_and_by_the_recipes_filter(ours, tmp_path):
    def words(options=""):
        summary = ours.text(f"{SCORE_DEV} {GRID} {options}")
        return summary, set(ours.text(f"cut -d' ' -f5 {DEV}/score_11_0.0/*.ctm").split())

    _, every = words()
    gone = every - words("--ignore 'the,[and]*' --ignore '*eth'")[1]
    assert "THE" in gone and gone - {"THE"} == {word for word in every if word.endswith("ETH")}
    add_filter(tmp_path, "ctm_filter", "#!/bin/sh\nsed 's/ AND$/ UND/'\n")
    summary, filtered = words()
    assert "local/ctm_filter" in summary and every ^ filtered == {"AND", "UND"}


def test_jobs_give_the_same_files(ours, tmp_path):
    jobs = 'for n in $(seq ${range/:/ }); do eval "${@//JOB/$n}" || exit; done'
    add_filter(tmp_path, "launch", f"#!/bin/bash\nrange=${{1#JOB=}}; shift 2; {jobs}\n")
    listing = f"cat {DEV}/score_*/*.{{ctm,raw}}"
    alone = ours.out(f"{SCORE_DEV} {GRID}; {listing}; rm -r {DEV}/score_*")
    assert ours.out(f"{SCORE_DEV} {GRID} --cmd local/launch; {listing}") == alone


def test_what_only_one_side_has_is_named(ours):
    ours.out(f"echo 'dev00-x dev00 900 901' >> {DATA}/segments; rm {DATA}/glm")
    ours.out(f"sed -i '/^dev01/d' {DATA}/stm; echo 'other B s 0 1 HELLO' >> {DATA}/stm")
    summary = ours.text(f"{SCORE_DEV} {GRID}")
    for part in ("dev00-x", "no words for other b", "lacks dev01 a", "no glm"):
        assert part in summary


def test_characters_are_counted_as_sclite_counts_mandarin(ours):
    """Each English word becomes two Chinese characters, and THE stays one run of ASCII."""
    script = f"""
import re, zlib
def chinese(word):
    code = zlib.crc32(word[0].encode())
    return word[0] if word[0] == "THE" else chr(0x4E00 + code % 50) + chr(0x5E00 + code % 997)
for path in ("{GRAPH_DIR}/words.txt", "{DATA}/stm"):
    text = open(path).read()
    open(path, "w").write(re.sub(r"(?<![<\\w,\\"])[A-Z']{{2,}}(?![\\w>,])(?! \\")", chinese, text))
"""
    ours.out("python", script.encode())
    words, characters = (
        line for line in ours.text(f"{SCORE_DEV} {GRID} --unit both").split("\n") if "%WER" in line
    )
    stem = characters.split()[-1].removesuffix(".char.filt.sys")
    ours.out(f"csrfilt.sh -dh -i stm -t ref {DATA}/glm < {DATA}/stm > stm")
    ours.out(f"csrfilt.sh -dh -i ctm {DATA}/glm < {stem} > ctm")
    sums = ours.text(
        "sclite -r stm stm -h ctm ctm -D -F -c NOASCII DH -e utf-8 -o rsum stdout | grep Sum"
    )
    assert characters.split()[3:6:2] == [sums.split("|")[3].split()[4], sums.split()[4] + ","]
    assert int(characters.split()[5][:-1]) > 1.5 * int(words.split()[5][:-1])


def test_a_whole_recording_needs_no_segments(tmp_path):
    root = make_long_recording(tmp_path / "long", 1)
    places = root / "data/test", root / "exp/tri1/graph", root / "exp/tri1/decode_test"
    whole = kaldi_py.score(*places, nist=True)
    for name in ("segments", "reco2file_and_channel"):
        (places[0] / name).unlink()
    assert kaldi_py.score(*places, nist=True).grid == whole.grid
    assert 0 < whole.percent < 40


def test_aligning_once_gives_each_cell_the_ctm_of_the_tools(ours, tmp_path):
    """Unlike a decoder's lattice, this one ends in a state that has no weight or frames."""
    make_long_recording(tmp_path / "long", 0.5)
    tools = f"""lattice-scale --inv-acoustic-scale=$lmwt ark:{TEST}/lat.1.gz ark:- |
      lattice-prune --beam=6 ark:- ark:- | {ALIGN} | lattice-to-ctm-conf ark:- -"""
    ours.out(f"cd long; kaldi-py score --nist --decode-mbr true data/test {GRAPH_DIR} {TEST}")
    for lmwt in (7, 15):
        expected = ours.out(f"cd long; lmwt={lmwt}; {tools} | awk '$5 != 1 {{print $3, $4, $6}}'")
        assert ours.out(f"cut -d' ' -f3,4,6 long/{TEST}/score_{lmwt}_0.0/test.ctm") == expected


@pytest.mark.parametrize("decode_mbr", [False, True])
def test_a_lexicon_serves_for_word_boundaries(tmp_path, decode_mbr):
    options = {"min_lmwt": 9, "max_lmwt": 10, "word_ins_penalty": 0, "decode_mbr": decode_mbr}
    by_boundaries = score(**options).percent
    (tmp_path / GRAPH_DIR / "phones/word_boundary.int").unlink()
    assert score(**options).percent == pytest.approx(by_boundaries, abs=0.3)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (f"rm {DATA}/stm", "", f"{DATA} has no stm"),
        (f"sed -i '7s/ [0-9.]* </ x </' {DATA}/stm", "", "stm: line 7: the end time 'x'"),
        (f"echo 'A B' >> {DATA}/glm", "", "glm: line 20: a rule needs an arrow"),
        (f"sed -i 1d {DATA}/segments", "", "segments does not list it"),
        (f"sed -i 1d {DATA}/reco2*", "", "recording dev00, and does not list it"),
        (f"cp data/test_nist/stm {DATA}", "", "no recording and channel is shared"),
        (f"cp {DEV}/lat.1.gz {DEV}/lat.2.gz", "", "lat.1.gz"),
        (f"truncate -s 9000 {DEV}/lat.2.gz", "", "lat.2.gz"),
        ("rm exp/tri1/final.mdl", "", "--model"),
        ("printf '#!/bin/sh\necho x' > local/ctm_filter; chmod +x local/*", "", "filter: line 1"),
        (":", "--subset swbd=sw_", "no recording of"),
        (":", "--subset swbd", "NAME=PATTERN"),
        (":", "--subset ../a=dev", "cannot be part of a file's name"),
        (":", "--subset 'a=('", "not a regular expression"),
        (":", "--stage 1", "one pass"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(ours, change, options, message):
    listing = f"cat {DEV}/score_*/* {DEV}/kaldi_py.json; ls -A {DEV}"
    score(min_lmwt=9, max_lmwt=9)
    before = ours.out(listing)
    assert message in ours.error(f"{change}; {SCORE_DEV} {GRID} {options}")
    assert ours.out(listing) == before
