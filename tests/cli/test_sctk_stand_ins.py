"""sclite, hubscr.pl and csrfilt.sh against the real ones, and `link` beside a real one."""

import random

import pytest
from support import CORPUS, Shell, digest, needs_corpus
from support.nist import (
    CHINESE,
    HAS_SCTK,
    SCTK,
    random_glm,
    random_stm_and_ctm,
    random_trn,
    without_dates,
)

needs_sctk = pytest.mark.skipif(not HAS_SCTK, reason="needs SCTK")
REPORTS = "-f 0 -o sum rsum spk dtl lur pra prf sgml"
TIMED = f"sclite -r ref stm -h hyp ctm {REPORTS}"
HUBSCR = "hubscr.pl -V -l english -h hub5 -g glm -r ref hyp"


def left_by(shell, script):
    """What a script prints, and every file that it leaves but gnuplot's."""
    listing = "tail -v -n +1 $(ls | grep -vE 'plt$|[.]dat')"
    return without_dates(shell.out(f"rm -f ref.* hyp.*; {script}; {listing}"))


@pytest.fixture
def same_as_sctk(ours, recorded, tmp_path):
    def check(script, **files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        mine = left_by(ours, script)

        def theirs():
            output = left_by(Shell(tmp_path, [SCTK]), script)
            assert mine.split(b"\n") == output.split(b"\n")
            return digest(output)

        assert digest(mine) == recorded(theirs, HAS_SCTK)

    return check


@pytest.mark.parametrize("options", ["", "-D", "-F -l 40", "-s -D -F"])
def test_random_trn_files(same_as_sctk, options):
    rng = random.Random(options)
    script = f"sclite -r ref trn -h hyp trn -i rm {options} {REPORTS}"
    same_as_sctk(script, ref=random_trn(rng, 60), hyp=random_trn(rng, 60))


def test_the_command_of_espnet(same_as_sctk):
    rng = random.Random(0)
    script = "sclite -r ref trn -h hyp trn -i rm -o all stdout"
    same_as_sctk(script, ref=random_trn(rng), hyp=random_trn(rng))


@pytest.mark.parametrize("seed", range(4))
def test_random_timed_files(same_as_sctk, seed):
    stm, ctm = random_stm_and_ctm(random.Random(seed), confidences=seed % 2)
    same_as_sctk(f"{TIMED} {'-D -F' if seed else '-s -l 60'}", ref=stm, hyp=ctm)


@pytest.mark.parametrize("options", ["-s -n hyp.char -D -F -c NOASCII DH", "-c DH", "-c -D"])
def test_characters(same_as_sctk, options):
    stm, ctm = random_stm_and_ctm(random.Random(options), CHINESE)
    same_as_sctk(f"{TIMED} {options} -e utf-8", ref=stm, hyp=ctm)


@pytest.mark.parametrize("seed", range(4))
def test_hubscr_on_unsorted_files(same_as_sctk, seed):
    rng = random.Random(seed)
    stm, ctm = random_stm_and_ctm(rng, confidences=seed % 2, shuffled=True)
    sorts = "hubscr.pl sortSTM < ref; hubscr.pl sortCTM < hyp; csrfilt.sh -i stm -t ref glm < ref"
    same_as_sctk(f"{HUBSCR} >/dev/null; {sorts}", ref=stm, hyp=ctm, glm=random_glm(rng))


def test_sctks_confusion_of_a_confidence_with_a_word_is_kept_and_named(same_as_sctk, ours):
    files = {"ref": "r A s 0 9 a b 52\n", "hyp": "r A 1 1 uh 0.5\nr A 2 1 b-52\n"}
    same_as_sctk(f"{HUBSCR} >/dev/null", glm=";;\nUH => / [ ] __ [ ]\n", **files)
    assert b"confuses words with confidences in 2 lines" in ours.run(HUBSCR).stderr


NIST_FILES = [
    ("sclite/csrnab.ref", "sclite/csrnab.hyp", "-i wsj"),
    ("sclite/tests.ref", "sclite/tests.hyp", "-i spu_id -D -F"),
    ("sclite/test.turkish.ref", "sclite/test.turkish.hyp", "-i spu_id -e utf-8 babel_turkish"),
    ("sclite/test.vietnamese.ref.trn", "sclite/*mese.hyp.trn", "-i rm -e utf-8 babel_vietnamese"),
    ("sclite/lvc_refe.stm", "sclite/lvc_hypc.ctm", "-D -F"),
    ("sclite/lvc_refr.stm", "sclite/lvc_hypr.ctm", ""),
    ("sclite/mand_ref.stm", "sclite/mand_hyp.ctm", "-e gb -c NOASCII"),
    ("sclite/test.cantonese.stm", "sclite/test.cantonese.ctm", "-e utf-8 -D -F -c NOASCII DH"),
    ("sclite/csrnab1.ref", "sclite/csrnab1.hyp", "-i wsj"),
    ("sclite/lvc_ref.stm", "sclite/lvc_hyp.ctm", ""),
    ("sclite/lvc_refm.stm", "sclite/lvc_hypm.ctm", ""),
    *(
        ("sclite/stm2ctm_missing.ref.stm", f"sclite/*{part}.ctm", "")
        for part in "missing.hyp all file1 file2 1chanA 1chanb 2chanA 2chanB".split()
    ),
    ("filters/lvc_refe.stm", "filters/lvc_hyp2.ctm", "-l english -g $SET/filters/example.glm"),
    ("filters/*cant*.stm", "filters/*cant*.ctm", "-l english -g $SET/filters/*cant*.glm"),
    ("filters/lvc_refe.stm", "filters/lvc_hyp.ctm", "-l english -g $SET/filters/example.glm"),
    ("sclite/mand_ref.stm", "sclite/mand_hyp.ctm", "-l mandarin -g $SET/filters/*man2004.glm"),
    ("filters/*arb*.stm", "filters/*arb*.ctm", "-l arabic -d -H -T -g $SET/filters/*arb*.glm"),
]


@needs_corpus
@needs_sctk
@pytest.mark.parametrize(("reference", "hypothesis", "options"), NIST_FILES)
def test_nists_own_files(ours, tmp_path, reference, hypothesis, options):
    command = TIMED if reference.endswith("stm") else f"sclite -r ref -h hyp {REPORTS}"
    command = f"{command} {options}"
    if "-g" in options:
        command = f"hubscr.pl -V -h hub4 {options} -r ref hyp >/dev/null"
    script = f"SET={CORPUS}/sctk; cat $SET/{reference} >ref; cat $SET/{hypothesis} >hyp; {command}"
    assert left_by(ours, script).split(b"\n") == left_by(Shell(tmp_path, [SCTK]), script).split(
        b"\n"
    )


@needs_corpus
@needs_sctk
@pytest.mark.parametrize(
    ("name", "format", "glm"),
    [
        ("test.trn.in", "trn", "example"),
        ("test.stm.in", "stm", "example"),
        ("test_ctm.in", "ctm", "example"),
        ("test.man2004.txt.stm", "stm", "test.man2004"),
    ],
)
def test_nists_files_for_the_filter(ours, tmp_path, name, format, glm):
    folder = CORPUS / "sctk/filters"
    script = f"csrfilt.sh -dh -i {format} -t ref {folder}/{glm}.glm < {folder}/{name}"
    assert ours.out(script).split(b"\n") == Shell(tmp_path, [SCTK]).out(script).split(b"\n")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("echo 'r A 0,5 1 b' >> hyp", "hyp: line 3: the start time '0,5' is not a number"),
        ("echo 'r A 0 x b' >> hyp", "hyp: line 3: the duration 'x' is not a number"),
        ("echo 'r A s 0 1 (b' >> ref", "ref: line 2: the parentheses"),
        ("echo 'a A s 0 1 { b' >> ref", "ref: line 2: its braces"),
        ("echo 'A -> B' >> glm", "glm: line 2: a rule needs an arrow"),
        ("echo 'A => B' > glm", "glm: line 1: this must be a comment"),
        ("echo 'z A 0 1 b' >> hyp", "hyp.filt has z a, which ref.filt lacks"),
    ],
)
def test_bad_input_is_named(ours, change, message):
    ours.out("echo 'r A s 0 9 a b' > ref; printf 'r A 1 1 a\nr A 2 1 b\n' > hyp; echo ';;' > glm")
    assert message in ours.error(f"{change}; {HUBSCR}")


def test_what_is_not_provided_goes_to_a_real_sctk_or_is_refused(ours):
    overlap = f"{HUBSCR.replace('-V', '-p ours -a -o4')}"
    assert "asclite's overlap scoring (-a)" in ours.error(f"KALDI_PY_SCTK= {overlap}")
    ours.out("mkdir real; printf '#!/bin/sh\necho $*' > real/hubscr.pl; chmod +x real/*")
    assert ours.text(f"PATH=$PATH:real; {overlap}").startswith(f"-p {ours.directory}/real -a -o4")


def test_link_leaves_a_real_sctk_in_charge_unless_asked(ours, tmp_path):
    ours.out("mkdir real; echo '#!/bin/sh' > real/sclite; chmod +x real/sclite")
    assert "--sctk" in ours.text("PATH=$PATH:real kaldi-py link one")
    ours.out("PATH=$PATH:real kaldi-py link two --sctk")
    assert not (tmp_path / "one/hubscr.pl").exists() and (tmp_path / "two/hubscr.pl").exists()


def test_a_clone_is_made_ready_and_keeps_what_it_has(ours, tmp_path):
    assert "not a clone" in ours.error("kaldi-py link --kaldi-root .")
    ours.out("mkdir -p k/{tools,src/latbin}; cd k/src/latbin; touch lattice-{copy,push}.cc")
    ours.out("echo built > k/src/latbin/lattice-push")
    for _ in range(2):
        assert "left alone: lattice-push" in ours.text("kaldi-py link --kaldi-root k")
    assert (tmp_path / "k/src/latbin/lattice-push").read_text() == "built\n"
    assert ours.text("k/tools/sctk/bin/hubscr.pl sortCTM", b"b 1 0 1 x\na 1 0 1 y\n").startswith(
        "a"
    )
    ours.out("k/src/latbin/lattice-copy --help; k/src/bin/compute-wer --help")
    ours.out("cd k/tools/sctk/bin; rm *; echo '#!/bin/sh' > sclite; chmod +x sclite")
    ours.out("kaldi-py link --kaldi-root k")
    assert [path.name for path in (tmp_path / "k/tools/sctk/bin").iterdir()] == ["sclite"]
