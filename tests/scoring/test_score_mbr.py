"""Scoring with --decode-mbr true, against Kaldi's scripts."""

from support import CORPUS, needs_corpus
from support.lattices import entry, random_archive
from support.recipe import PLACES, assert_same_as_scripts, lay_out, make_up

OURS, OURS_CER = "$ROOT/scripts/score.sh", "$ROOT/scripts/score_cer.sh"
WER, CER = "steps/scoring/score_kaldi_wer.sh", "steps/scoring/score_kaldi_cer.sh"
GRID = f"--decode-mbr true --min-lmwt 9 --max-lmwt 11 --word-ins-penalty -0.5,1 {PLACES}"


def test_real_lattices(ours, recorded, tmp_path):
    lay_out(tmp_path)
    assert_same_as_scripts(ours, recorded, f"{OURS} {GRID}", f"{WER} {GRID}")


def test_characters_of_random_lattices_full_of_ties(ours, recorded, tmp_path):
    archive = random_archive(4, 600) + entry("v", "empty")
    text = "".join(f"u{number:04} 今天 好\n" for number in range(600)) + "v 好\n"
    make_up(tmp_path, text.encode(), [archive], [w.encode() for w in ["今天", "好", "天", "ab"]])
    options = f"--beam 2 --decode-mbr true --min-lmwt 1 --max-lmwt 2 {PLACES}"
    assert_same_as_scripts(ours, recorded, f"{OURS_CER} {options}", f"{CER} {options}")


@needs_corpus
def test_kjv_dev(ours, tmp_path):
    kjv = CORPUS / "kjv"
    lay_out(tmp_path, kjv / "data/dev", kjv / "lang", kjv / "exp/tri1/decode_dev")
    ours.out(f"{OURS} --decode-mbr true --min-lmwt 16 {PLACES}")
    best = (tmp_path / "decode/scoring_kaldi/best_wer").read_text()
    assert "[ 2444 / 10977," in best and best.endswith("wer_17_0.0\n")
