"""Scoring leaves the bytes that Kaldi's scripts leave."""

import random

import pytest
from support import CORPUS, needs_corpus
from support.lattices import entry, random_archive
from support.recipe import PLACES, add_filter, assert_same_as_scripts, lay_out, make_up, results

OURS, OURS_CER = "$ROOT/scripts/score.sh", "$ROOT/scripts/score_cer.sh"
WER, CER = "steps/scoring/score_kaldi_wer.sh", "steps/scoring/score_kaldi_cer.sh"
SMALL = f"--min_lmwt 9 --max-lmwt 11 --word-ins-penalty -0.5,1 {PLACES}"
MIXED_WORDS = [word.encode() for word in ["今天", "天气好", "<UNK>", "café[x]", "ab", "a" * 20]]


def random_recipe(directory, words=MIXED_WORDS):
    """Ties everywhere, silent utterances, and utterances on one side only."""
    rng = random.Random(5)
    lines = [[b"u%04d" % n, *rng.choices(words, k=rng.randint(0, 5))] for n in range(3, 125)]
    archive = random_archive(4, 120, num_words=len(words))
    cut = archive.index("u0050")
    archives = [archive[cut:], "", archive[:cut] + entry("u0121", "empty")]
    make_up(directory, b"".join(b" ".join(line) + b"\n" for line in lines), archives, words)


def test_default_options(ours, recorded, tmp_path):
    lay_out(tmp_path)
    (tmp_path / "decode/wer_12").write_text("from an older script")
    assert_same_as_scripts(ours, recorded, f"{OURS} {PLACES}", f"{WER} {PLACES}")


@pytest.mark.parametrize(
    "mine, theirs",
    [
        (f"{OURS} --iter 3 --beam 2 --cmd run.pl {SMALL}/", f"{WER} {SMALL}/"),
        (f"{OURS} --stats false {SMALL}", f"{WER} --stats false {SMALL}"),
        (f"{OURS_CER} {SMALL}", f"{CER} {SMALL}"),
        (f"{OURS} --unit both {SMALL}", f"{WER} {SMALL}; {CER} --stage 2 {SMALL}"),
        (
            f"{OURS} {SMALL}; {OURS_CER} --stage 2 {SMALL}",
            f"{WER} {SMALL}; {CER} --stage 2 {SMALL}",
        ),
        (f"{OURS} --stats false {SMALL}; {OURS} --stage 1 {SMALL}", f"{WER} {SMALL}"),
        (f"{OURS} --stage 2 {SMALL}", f"{WER} --stage 2 {SMALL}"),
    ],
    ids=["slash", "no_stats", "cer", "both", "cer_stage_2", "stage_1", "stage_2"],
)
def test_random_lattices(mine, theirs, ours, recorded, tmp_path):
    random_recipe(tmp_path)
    assert_same_as_scripts(ours, recorded, mine, theirs)


def test_text_that_is_not_utf8(ours, recorded, tmp_path):
    random_recipe(tmp_path, [word.encode("gbk") for word in ["今天", "聽", "好", "ab"]])
    assert_same_as_scripts(ours, recorded, f"{OURS} {SMALL}", f"{WER} {SMALL}")
    assert "--encoding" in ours.error(f"{OURS_CER} {SMALL}")
    ours.out(f"{OURS_CER} --encoding gbk {SMALL}")
    assert " 今 天" in results(tmp_path)["scoring_kaldi/test_filt.chars.txt"].decode("gbk")


def test_filters_and_tokenizer(ours, recorded, tmp_path):
    random_recipe(tmp_path)
    add_filter(tmp_path, "wer_output_filter", "#!/bin/sh\nsed 's:<UNK>::g'\n")
    add_filter(tmp_path, "wer_ref_filter", "sed 's/ ab/ a b/' | grep -v u0007\n")
    add_filter(tmp_path, "character_tokenizer", "#!/bin/sh\nsed 's/aaaa/ &/g'\n")
    theirs = f"{WER} {SMALL}; {CER} --stage 2 {SMALL}"
    assert_same_as_scripts(ours, recorded, f"{OURS} --unit both {SMALL}", theirs)


def test_config_file(ours, recorded, tmp_path):
    lay_out(tmp_path)
    (tmp_path / "local/conf").write_text(
        'min_lmwt=3 # low\nmax_lmwt=4\nword_ins_penalty="2"\nx=1\n'
    )
    options = f"--max-lmwt 5 --config local/conf {PLACES}"
    assert_same_as_scripts(ours, recorded, f"{OURS} {options}", f"{WER} {options}")


DROP_UNK, DROP_SIL = "sed 's:<UNK>::g'", "sed 's:<SIL>::g'"
DROP_NOISE = r"sed -E 's/<NOISE>|<SPOKEN_NOISE>|<UNK>|[:*]//g'"
# The set, its decode, the author's hypothesis filter, and the folder of published results.
REAL_DECODES = [
    ("kjv", "exp/tri1/decode_dev", "", ""),
    ("kjv", "exp/tri1/decode_test", "", ""),
    ("kjv", "exp/tri2/decode_test", "", ""),
    ("vctk-tri1", "decode", DROP_UNK, "published"),
    ("imda-chain-hotword", "decode", DROP_NOISE, "published"),
    ("teamlab-en-mono", "decode", DROP_UNK, "published"),
    ("teamlab-en-mono", "decode_tri1", DROP_UNK, "published_tri1"),
    ("aishell-tri", "decode", DROP_SIL, "published"),
    ("weather-tri1", "decode", DROP_UNK, "published"),
    ("weather-tri1", "decode_mono", DROP_UNK, "published_mono"),
    ("weather-tri1", "decode_tri3a", DROP_UNK, "published_tri3a"),
    ("indonesian-mono", "decode", "", "published"),
    ("indonesian-mono", "decode_tri1", "", "published_tri1"),
    ("hakka-chain", "decode", DROP_SIL, "published"),
]


def counts_line(content):
    return next(line for line in content.splitlines() if line.startswith(b"%WER"))


@needs_corpus
@pytest.mark.parametrize(
    "name, decode, hyp_filter, published", REAL_DECODES, ids=["-".join(d[:2]) for d in REAL_DECODES]
)
def test_real_decodes(name, decode, hyp_filter, published, ours, recorded, tmp_path):
    root = CORPUS / name
    if name == "kjv":
        lay_out(tmp_path, root / "data" / decode.rpartition("_")[2], root / "lang", root / decode)
    else:
        lay_out(tmp_path, root / "data", root / "graph", root / decode)
    if hyp_filter:
        add_filter(tmp_path, "wer_hyp_filter", f"#!/bin/sh\n{hyp_filter}\n")
    mine, theirs = f"{OURS} {PLACES}", f"{WER} {PLACES}"
    if name in ("aishell-tri", "hakka-chain"):
        mine, theirs = f"{OURS} --unit both {PLACES}", f"{theirs}; {CER} --stage 2 {PLACES}"
    assert_same_as_scripts(ours, recorded, mine, theirs)
    if published:
        found = results(tmp_path)
        files = {
            f.name + "_0.0" * (f.name.count("_") == 1): f for f in (root / published).glob("wer_*")
        }
        shared = sorted(files.keys() & found.keys())
        assert len(shared) >= 11
        for cell in shared:
            assert counts_line(found[cell]) == counts_line(files[cell].read_bytes()), cell
