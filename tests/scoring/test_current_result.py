"""No reader takes results that the lattices and the reference no longer give."""

import os
import shutil

import pytest
from support import DEMO, KALDI_SOURCE, needs_kaldi_source
from support.recipe import DEV, GRAPH_DIR, TEST, add_filter, decode_again

import kaldi_py
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.record import RECORD
from kaldi_py.scoring.current import current_result
from kaldi_py.scoring.held_out import choose_decoding
from kaldi_py.scoring.result import StaleResults

SCORE_DEV = f"kaldi-py score data/dev {GRAPH_DIR} {DEV}"
SCORE_TEST = f"kaldi-py score data/test {GRAPH_DIR} {TEST}"


@pytest.fixture(autouse=True)
def recipe(tmp_path, monkeypatch):
    shutil.copytree(DEMO, tmp_path, symlinks=True, dirs_exist_ok=True)
    (tmp_path / "local").mkdir()
    monkeypatch.chdir(tmp_path)


def rate(decode=DEV, measure="wer"):
    return f"{current_result(DecodeDir(decode), measure).counts.percent:.2f}"


def printed(summary):
    return summary.split()[1]


def grepped(ours, decode=DEV):
    return ours.text(f"grep WER {decode}/wer_* | sort -k2,2n | sed -n 1p")


def test_an_unscored_decode_has_no_result():
    assert current_result(DecodeDir(DEV)) is None


def test_new_lattices_are_scored_in_memory(ours, tmp_path):
    assert printed(ours.text(SCORE_DEV)) == rate() == "20.63"
    assert current_result(DecodeDir(DEV)).is_stored
    decode_again(ours, DEV)
    before = ours.out(f"find {DEV} -type f | sort | xargs cksum")
    result = current_result(DecodeDir(DEV))
    assert result.changed == ["lattices"] and not result.is_stored
    assert ours.out(f"find {DEV} -type f | sort | xargs cksum") == before
    afresh, words = rate(), result.best_hypotheses()
    assert printed(ours.text(SCORE_DEV)) == afresh != "20.63"
    assert current_result(DecodeDir(DEV)).best_hypotheses() == words


@pytest.mark.parametrize(
    "change",
    [
        "sed -i 's/ THE / A /' data/dev/text",
        "printf '#!/bin/sh\\nsed \"s/ THE / /\"\\n' > local/wer_hyp_filter; chmod +x local/wer*",
        f"sed -i 's/^THE /TEH /' {GRAPH_DIR}/words.txt",
    ],
    ids=["text", "filter", "words"],
)
def test_every_input_counts(change, ours):
    ours.out(f"{SCORE_DEV}; {change}")
    afresh = rate()
    assert printed(ours.text(SCORE_DEV)) == afresh != "20.63"


def test_a_copy_is_not_stale_and_goes_by_its_own_reference(ours):
    ours.out(f"{SCORE_DEV}; mkdir copy; cp -r data exp local copy; cp -r {DEV} alone")
    for decode in (f"copy/{DEV}", "alone"):
        assert current_result(DecodeDir(decode)).is_stored
    ours.out("sed -i 's/ THE / A /' copy/data/dev/text")
    assert rate(f"copy/{DEV}") != rate(DEV) == rate("alone")


def test_deleted_lattices_leave_the_result_until_the_reference_changes(ours):
    ours.out(f"{SCORE_DEV}; rm {DEV}/lat.*.gz")
    assert rate() == "20.63"
    ours.out("sed -i 's/ THE / A /' data/dev/text")
    with pytest.raises(StaleResults, match="references have changed"):
        rate()


@pytest.mark.parametrize("forget", ["", f"rm {DEV}/{RECORD}"], ids=["ours", "unrecorded"])
@pytest.mark.parametrize(
    "first, second",
    [("", "--min-lmwt 9 --max-lmwt 12"), ("--search", "")],
    ids=["narrow", "search"],
)
def test_leftover_cells_cannot_win(first, second, forget, ours):
    ours.out(f"{SCORE_DEV} {first}; {forget}")
    decode_again(ours, DEV)
    assert printed(ours.text(f"{SCORE_DEV} {second}")) == rate() == printed(grepped(ours))
    assert os.path.isdir(f"{DEV}/scoring_kaldi/superseded") == bool(forget)


def test_cells_that_still_hold_stay(ours):
    ours.out(f"{SCORE_DEV}; {SCORE_DEV} --min-lmwt 18 --max-lmwt 19")
    assert len([name for name in os.listdir(DEV) if name.startswith("wer_")]) == 39


def test_a_stale_best_of_the_other_measure_goes(ours):
    ours.out(f"{SCORE_DEV} --unit both")
    decode_again(ours, DEV)
    characters = printed(ours.text(f"{SCORE_DEV} --unit char"))
    assert not os.path.exists(f"{DEV}/scoring_kaldi/best_wer")
    assert rate(measure="cer") == characters


def test_stored_hypotheses_of_other_lattices_are_not_scored(ours):
    ours.out(f"{SCORE_DEV}; {SCORE_DEV} --unit char --stage 2")
    assert current_result(DecodeDir(DEV), "cer").measure == "cer" and rate() == "20.63"
    decode_again(ours, DEV)
    assert "--stage 0" in ours.error(f"{SCORE_DEV} --stage 1")


@pytest.mark.parametrize("forget", ["", f"rm {DEV}/{RECORD}"], ids=["ours", "unrecorded"])
def test_mbr_travels_with_the_cell(forget, ours):
    ours.out(f"{SCORE_DEV} --decode-mbr true --min-lmwt 12 --max-lmwt 12; {forget}")
    said = ours.text(f"{SCORE_TEST} --params-from {DEV}")
    assert "with MBR at beam 6" in said
    assert printed(said) == printed(
        ours.text(f"{SCORE_TEST} --params-from {DEV} --decode-mbr true")
    )
    assert printed(said) != printed(
        ours.text(f"{SCORE_TEST} --params-from {DEV} --decode-mbr false")
    )
    assert choose_decoding(DecodeDir(DEV)).mbr_beam == 6


def test_a_held_out_result_names_its_decode_and_loses_nothing(ours):
    ours.out(f"{SCORE_DEV}; {SCORE_TEST}; cp {TEST}/wer_15_1.0 first")
    ours.out(f"{SCORE_TEST} --params-from {DEV}; {SCORE_TEST} --params-from {DEV} --unit both")
    assert grepped(ours, TEST).startswith(f"{TEST}/wer_15_1.0:")
    ours.out(f"cmp first {TEST}/scoring_kaldi/superseded/wer_15_1.0")
    assert len(os.listdir(f"{TEST}/scoring_kaldi/superseded")) == 33 + 3
    assert current_result(DecodeDir(TEST)).chosen_on.endswith(DEV)


def test_the_filters_are_those_of_the_decodes_recipe(ours, tmp_path, monkeypatch):
    (tmp_path / "local/script.sed").write_text("s/ THE / /\n")
    add_filter(tmp_path, "wer_hyp_filter", "#!/bin/sh\nsed -f local/script.sed\n")
    at_home = printed(ours.text(SCORE_DEV))
    monkeypatch.chdir("/")
    result = kaldi_py.score(*(tmp_path / name for name in ("data/dev", GRAPH_DIR, DEV)))
    assert f"{result.percent:.2f}" == at_home != "20.63"
    assert "local/wer_hyp_filter" in result.summary


@pytest.mark.parametrize(
    "script", ["tr A-Z a-z", "sed 's/ <UNK>//g'", "sed 's/ UNTO / TO /g; s/ UNTO / TO /g'"]
)
def test_unrecorded_results_hold_through_a_filter_that_we_lack(script, ours, tmp_path):
    add_filter(tmp_path, "wer_output_filter", f"#!/bin/sh\nsed 's/$/ /' | {script}\n")
    said = ours.text(f"{SCORE_DEV}; rm {DEV}/{RECORD} local/wer_output_filter")
    assert rate() == printed(said)
    decode_again(ours, DEV)
    with pytest.raises(StaleResults, match="lattices have changed"):
        rate()


def test_one_corrected_word_outdates_unrecorded_results(ours):
    ours.out(f"{SCORE_DEV}; rm {DEV}/{RECORD}; sed -i '1s/$/ AMEN/' data/dev/text")
    with pytest.raises(StaleResults, match="references have changed"):
        rate()


@needs_kaldi_source
@pytest.mark.parametrize("before", ["", SCORE_DEV], ids=["alone", "over_ours"])
def test_a_recipes_own_script(before, ours):
    wsj, script = KALDI_SOURCE / "egs/wsj/s5", KALDI_SOURCE / "egs/librispeech/s5/local/score.sh"
    ours.out(f"{before}\nln -s {wsj}/utils")
    grid = "--min-lmwt 14 --max-lmwt 15 --word-ins-penalty 1.0"
    ours.out(f"PATH=utils:$PATH {script} {grid} data/dev {GRAPH_DIR} {DEV}")
    result = current_result(DecodeDir(DEV))
    assert rate() == printed(grepped(ours)) and b"<UNK>" not in result.best_hypotheses()
    with open("hyp", "wb") as file:
        file.write(result.best_hypotheses())
    assert printed(ours.text("compute-wer ark:data/dev/text ark:hyp")) == rate()
    decode_again(ours, DEV)
    with pytest.raises(StaleResults):
        rate()


@pytest.mark.parametrize(
    "content, cause",
    [
        ("{", "damaged"),
        ('{"version": 2}', "later release"),
        ('{"version": 1, "steps": {"score": {"command": 1}}}', "damaged"),
    ],
)
def test_a_record_that_cannot_be_read(content, cause, ours, tmp_path):
    (tmp_path / DEV / RECORD).write_text(content)
    assert cause in ours.error(SCORE_DEV)
