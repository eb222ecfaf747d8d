"""`wer`, `compare` and `report` on STM, CTM, GLM and trn files, against SCTK."""

import random
import re

import pytest
from support import CORPUS, Shell, needs_corpus
from support.nist import HAS_SCTK, LABELS, SCTK, random_glm, random_stm_and_ctm, random_trn

import kaldi_py

needs_sctk = pytest.mark.skipif(not HAS_SCTK, reason="needs SCTK")
HUBSCR = "hubscr.pl -V -l english -h hub5 -g glm -r ref hyp > /dev/null; cat hyp.filt.raw"
SCLITE = "sclite -r ref trn -h hyp trn -i rm -o rsum stdout"
NO_RULES = ";;\nNOTHING => NOTHING / [ ] __ [ ]\n"


@pytest.fixture
def wer(tmp_path):
    def score(ref, hyp, glm=None, **options):
        for name, text in {"ref": ref, "hyp": hyp, "glm": glm or NO_RULES}.items():
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return kaldi_py.wer(
            tmp_path / "ref", tmp_path / "hyp", glm=glm and tmp_path / "glm", **options
        )

    return score


def sums(directory, script):
    """The figures of sclite's line of totals."""
    return re.search(rb"\| *Sum +(.*)", Shell(directory, [SCTK]).out(script))[1].replace(b"|", b" ")


def assert_sums(result, line):
    sentences, words, _, *errors, _, wrong = map(int, line.split()[:8])
    counts = result.counts
    assert (counts.sentences, counts.words, counts.wrong_sentences) == (sentences, words, wrong)
    assert [counts.substitutions, counts.deletions, counts.insertions] == errors
    if entropy := line.split()[8:]:
        assert result.cross_entropy == pytest.approx(float(entropy[0]), abs=0.00051)


@pytest.mark.parametrize("seed", range(12))
def test_random_timed_files(wer, recorded, tmp_path, seed):
    rng = random.Random(seed)
    stm, ctm = random_stm_and_ctm(rng, confidences=seed % 2, shuffled=seed % 3 == 0)
    result = wer(stm, ctm, random_glm(rng), format="stm,ctm")
    assert_sums(result, recorded(lambda: sums(tmp_path, HUBSCR), HAS_SCTK))


@pytest.mark.parametrize("flags", ["", "-D", "-F", "-D -F"])
def test_random_trn_files(wer, recorded, tmp_path, flags):
    rng = random.Random(flags)
    marks = {"optional_words": "D" in flags, "fragments": "F" in flags}
    result = wer(random_trn(rng, 100), random_trn(rng, 100), sclite=True, **marks)
    assert_sums(result, recorded(lambda: sums(tmp_path, f"{SCLITE} {flags}"), HAS_SCTK))


TIMED_FILES = [
    ("sclite/lvc_ref.stm", "sclite/lvc_hyp.ctm"),
    ("sclite/lvc_refe.stm", "sclite/lvc_hypc.ctm"),
    ("sclite/lvc_refm.stm", "sclite/lvc_hypm.ctm"),
    ("sclite/lvc_refr.stm", "sclite/lvc_hypr.ctm"),
    ("filters/lvc_refe.stm", "filters/lvc_hyp.ctm"),
    ("filters/lvc_refe.stm", "filters/lvc_hyp2.ctm"),
    ("sclite/mand_ref.stm", "sclite/mand_hyp.ctm"),
    ("sclite/test.cantonese.stm", "sclite/test.cantonese.ctm"),
    ("filters/test.arb2004.txt.stm", "filters/test.arb2004.txt.ctm"),
    *(
        ("sclite/stm2ctm_missing.ref.stm", f"sclite/stm2ctm_missing.hyp{part}.ctm")
        for part in ["", *(f"-missfile{n}" for n in "1 2 1chanA 1chanb 2chanA 2chanB".split())]
    ),
]


@needs_corpus
@needs_sctk
@pytest.mark.parametrize("names", TIMED_FILES, ids=lambda names: names[1])
def test_nists_timed_files(wer, tmp_path, names):
    ref, hyp, glm = ((CORPUS / "sctk" / n).read_bytes() for n in (*names, "filters/example.glm"))
    # hubscr.pl's sorting takes a CTM's alternatives apart, so they are left to sclite's tests.
    hyp = re.sub(rb"(?s)[^\n]*<ALT_BEGIN>.*?<ALT_END>[^\n]*\n", b"", hyp)
    result = wer(ref, hyp, glm, encoding="gbk" if "mand" in names[0] else None)
    assert_sums(result, sums(tmp_path, HUBSCR))


@needs_corpus
@needs_sctk
@pytest.mark.parametrize("name", ["csrnab", "csrnab1", "tests"])
def test_nists_trn_files(wer, tmp_path, name):
    ref, hyp = ((CORPUS / f"sctk/sclite/{name}.{side}").read_bytes() for side in ("ref", "hyp"))
    result = wer(ref, hyp, sclite=True, mode="present")
    assert_sums(result, sums(tmp_path, SCLITE.replace("-i rm", "-i wsj")))
    assert name != "csrnab" or f"{result.percent:.2f}" == "12.02"


@needs_corpus
@needs_sctk
def test_a_real_decode(wer, ours, tmp_path):
    data, kjv = CORPUS / "kjv/data/test_nist", CORPUS / "kjv"
    ours.out(f"mkdir decode; ln -s {kjv}/exp/tri1/decode_test/lat.* decode")
    options = {"min_lmwt": 14, "max_lmwt": 14, "word_ins_penalty": 0, "decode_mbr": True}
    model = kjv / "exp/tri1/final.mdl"
    scored = kaldi_py.score(
        data, kjv / "lang", tmp_path / "decode", nist=True, model=model, **options
    )
    files = data / "stm", tmp_path / "decode/score_14_0/test_nist.ctm", data / "glm"
    result = wer(*(file.read_bytes() for file in files))
    assert_sums(result, sums(tmp_path, HUBSCR))
    assert scored.counts == result.counts


@pytest.mark.parametrize(
    ("ref", "hyp", "errors", "words"),
    [
        ("a b (spk-1)", "a b (SPK-1)", 0, 2),
        ('a; uh* \\"so (s-1)', 'a uh "so (s-1)', 0, 3),
        ("wSlt AlTA}rp (s-1)", "wSlt AlTA}rp (s-1)", 0, 2),
        ("** a comment\na b (s-1)", "a {breath} b (s-1)", 1, 2),
        ("a b (s-1)", "a { c / b } (s-1)", 0, 2),
        ("call1 A s1 0.00 2.50 the red car", "call1 A s1 0.00 2.50 the bed car", 1, 3),
        (";; one\n;; two\nr A s 0 2.0 a b", ";; words\nr A 1 0.5 b\nr A 0 0.5 A", 0, 2),
    ],
)
def test_sclites_notation(wer, ref, hyp, errors, words):
    counts = wer(f"{ref}\n", f"{hyp}\n", sclite=ref.endswith(")")).counts
    assert (counts.errors, counts.words) == (errors, words)


def test_the_rules_have_the_encoding_of_the_texts(wer):
    texts = "r A s 0.0 2 你好\n", "r A 0.5 1 您好\n", ";;\n您 => 你\n"
    assert wer(*(text.encode("gbk") for text in texts), encoding="gbk").counts.errors == 0


def test_a_whole_talk_is_one_segment(wer):
    said = [f"w{number % 997}" for number in range(12_000)]
    heard = ["x" if n % 10 == 0 else word for n, word in enumerate(said) if n % 100 != 5]
    counts = wer(f"{' '.join(said)} (t-1)\n", f"{' '.join(heard)} (t-1)\n", sclite=True).counts
    assert (counts.substitutions, counts.deletions, counts.insertions) == (1200, 120, 0)


STM = f"{LABELS}r A ann 0.0 2 <O,F> a b\nr A bob 2 4 <O,M> c d\nr B bob 0 2 <O,M> e\n"


def test_a_track_on_one_side_only_is_named(wer):
    result = wer(STM, "r A 0.0 1 a\nr A 1 1 b\nr A 2 1 c\nr A 3 1 d\nq A 0 1 x\n")
    assert (result.counts.deletions, result.counts.errors) == (1, 1)
    assert "no words for r b" in result.reading_notes[0] and "lacks q a" in result.reading_notes[1]


def test_speakers_and_labels_are_the_groups(ours, tmp_path):
    (tmp_path / "ref").write_text(STM)
    (tmp_path / "one").write_text("r A 0.0 1 a 0.9\nr A 1 1 x 0.2\nr A 2 1 c 0.8\nr B 0 1 e 0.9\n")
    (tmp_path / "two").write_text("r A 0.0 1 a\nr A 1 1 b\nr A 2 1 c\nr B 0 1 e\n")
    report = kaldi_py.report(tmp_path / "ref", tmp_path / "one")
    groups = {each.name: {group.label for group in each.groups} for each in report.breakdowns}
    assert groups["speaker"] == {"ann", "bob"}
    assert groups["A rather long category"] == {"Female speakers", "Male"}
    assert "cross entropy: 0.708" in ours.text("kaldi-py report ref one")
    both = kaldi_py.compare(tmp_path / "one", tmp_path / "two", ref=tmp_path / "ref")
    assert (both.a.counts.errors, both.b.counts.errors) == (2, 1)


@pytest.mark.parametrize(
    ("file", "line", "message"),
    [
        ("hyp", "r A 1e999 1 a", "hyp: line 3: the start time '1e999' is not a number"),
        ("hyp", "r A 1 -1 a", "hyp: line 3: the duration -1 is negative"),
        ("hyp", "r A 1 1", "hyp: line 3: expected a recording"),
        ("hyp", "r A * * <ALT>", "hyp: line 3: <ALT> comes without <ALT_BEGIN>"),
        ("ref", "r A s 3 2 a", "ref: line 2: the segment ends at 2, before it starts"),
        ("glm", "[A] => [{B / C]", "glm: line 3: the braces after the arrow"),
    ],
)
def test_a_bad_line_is_named(wer, file, line, message):
    files = {"ref": "r A s 0 2 a b\n", "hyp": "r A 0 1 a\nr A 1 1 b\n", "glm": NO_RULES}
    with pytest.raises(kaldi_py.KaldiPyError, match=message):
        wer(**files | {file: f"{files[file]}{line}\n"}, format="stm,ctm")
