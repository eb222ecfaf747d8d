"""How transcribe and calibrate take a decode: tuned settings, stale results, outputs, Python."""

import json
import pickle
import shutil

import pytest
from support import DECODE, DEMO, GRAPH, ROOT
from support.lattices import entry
from support.long_recordings import make_long_recording
from support.recipe import DEV, GRAPH_DIR, TEST, add_filter, decode_again, make_up

import kaldi_py

NARROW = "--min-lmwt 14 --max-lmwt 15 --word-ins-penalty 0.5"
VERSION_1 = ROOT / "tests/data/transcript_v1.json"


@pytest.fixture
def recipe(tmp_path):
    shutil.copytree(DEMO, tmp_path, dirs_exist_ok=True, symlinks=True)
    return tmp_path


def scored_words(decode):
    weight, wip = (decode / "scoring_kaldi/best_wer").read_text().split()[-1].split("_")[-2:]
    lines = (decode / f"scoring_kaldi/penalty_{wip}/{weight}.txt").read_text().splitlines()
    return sorted(map(str.strip, lines))


def test_python_gives_what_the_command_writes(ours):
    transcript = kaldi_py.transcribe(DECODE, data=DEMO / "data/dev", lmwt=12)
    command = "kaldi-py transcribe $DECODE --data $DEMO/data/dev --lmwt 12 --format"
    assert transcript.text() == ours.text(f"{command} text")
    assert transcript.ctm() == ours.text(f"{command} ctm")
    assert transcript.json() == ours.text(f"{command} json")
    assert transcript.json() == ours.text(command.replace("--format", "--json"))
    assert transcript.doubtful(0.8).json() == ours.text(f"{command} json --review-below 0.8")
    first = transcript.utterances[0]
    assert transcript.subtitles()[first.key] == ours.text(f"{command} srt --recording {first.key}")
    stored = json.loads(transcript.json())["utterances"][0]
    assert [(w.text, w.start, w.end, w.confidence) for w in first.words] == [
        (w["word"], w["start"], w["end"], w["confidence"]) for w in stored["words"]
    ]
    mean = sum(word.confidence for word in first.words) / first.num_words
    assert stored["confidence"] == first.confidence == pytest.approx(mean, abs=5e-5)
    assert pickle.loads(pickle.dumps(transcript)).json() == transcript.json()


def test_python_calibrates_as_the_command_does(ours, tmp_path):
    table = ours.text("kaldi-py calibrate $DEMO/data/dev $DECODE theirs.json --lmwt 12")
    result = kaldi_py.calibrate(DECODE, tmp_path / "ours.json", lmwt=12)
    assert (tmp_path / "ours.json").read_text() == (tmp_path / "theirs.json").read_text()
    assert table.startswith(f"{result.raw.words} words, {result.raw.wrong} wrong")
    assert f"{result.calibrated.normalised_cross_entropy:.3f}" in table
    again = kaldi_py.calibrate(DECODE, result.calibration, evaluate=True)
    assert again.calibrated == result.calibrated
    evaluate = "kaldi-py calibrate $DEMO/data/dev $DECODE theirs.json --evaluate --json -o"
    stored = json.loads(ours.text(f"{evaluate} figures; {evaluate} figures; cat figures"))
    assert stored == json.loads(again.json()) and stored["raw"]["wrong"] == result.raw.wrong
    assert "cannot name the calibration" in ours.error(f"{evaluate} theirs.json")
    assert "exists" in ours.error(f"{evaluate} ours.json")


def test_messages_name_the_callers_argument():
    with pytest.raises(kaldi_py.KaldiPyError, match="lmwt= or params_from="):
        kaldi_py.transcribe(DECODE)


def test_what_is_not_asked_for_is_not_made():
    bare = kaldi_py.transcribe(DECODE, lmwt=12, times=False, confidences=False)
    assert bare.text() == kaldi_py.transcribe(DECODE, lmwt=12).text()
    assert bare.utterances[0].words[0][1:] == (None, None, None, None, ())
    with pytest.raises(kaldi_py.KaldiPyError, match="word times are unknown"):
        bare.ctm()


def test_json_has_all_that_version_1_had(ours):
    old = json.loads(VERSION_1.read_text())
    key = old["utterances"][0]["utterance"]
    options = f"--lmwt 17 --recording {key} --calibration $ROOT/tests/data/calibration_v1.json"
    new = json.loads(ours.text(f"kaldi-py transcribe $GRAPH $DECODE --format json {options}"))
    del new["decode_mbr"], new["utterances"][0]["confidence"]
    assert new == old


def test_mbr_and_beam_travel(ours, recipe):
    ours.out(f"kaldi-py score {NARROW} --decode-mbr true --beam 2 data/dev {GRAPH_DIR} {DEV}")
    borrowed = ours.text(f"kaldi-py transcribe {TEST} --params-from {DEV}")
    assert borrowed != ours.text(f"kaldi-py transcribe {TEST} --params-from {DEV} --beam 6")
    ours.out(f"kaldi-py calibrate data/dev {DEV} fitted.json")
    assert ours.text(f"kaldi-py transcribe {TEST} --calibration fitted.json") == borrowed
    ours.out(f"kaldi-py score --params-from {DEV} data/test {GRAPH_DIR} {TEST}")
    assert borrowed.splitlines() == scored_words(recipe / TEST)


def test_a_combination_gives_the_words_that_were_scored(ours, recipe):
    systems = f"--graph {GRAPH_DIR} {TEST} exp/tri2/decode_test"
    ours.out(f"kaldi-py combine {NARROW} --weights 0.7,0.3 data/test {systems} both")
    ours.out(f"kaldi-py combine --params-from both {systems} unlabelled")
    for decode in ("both", "unlabelled"):
        heard = {}
        for line in ours.text(f"kaldi-py transcribe {decode} --format ctm").splitlines():
            heard.setdefault(line.split()[0], []).append(line.split()[4])
        assert [" ".join([key, *heard[key]]) for key in heard] == scored_words(recipe / "both")


def test_a_long_recording_has_the_times_and_posteriors_of_its_parts(tmp_path):
    whole = kaldi_py.transcribe(make_long_recording(tmp_path, 10) / TEST, lmwt=14).utterances[0]
    parts = kaldi_py.transcribe(DEMO / TEST, lmwt=14).utterances
    expected, offset = [], 0
    for part in parts:
        expected += [(word, offset) for word in part.words]
        offset += part.seconds
    assert whole.num_words > 2 * len(expected)
    pairs = list(zip(whole.words, expected, strict=False))
    assert all(a.text == b.text and abs(a.start - b.start - at) < 0.002 for a, (b, at) in pairs)
    # A slot at a joint can also draw words from the neighbouring utterance.
    assert sum(abs(a.posterior - b.posterior) > 0.01 for a, (b, _) in pairs) < 0.02 * len(pairs)


def test_a_new_decode_is_not_taken_at_the_old_weights(ours, recipe):
    score = f"kaldi-py score data/dev {GRAPH_DIR} {DEV}"
    ours.out(score)
    before = json.loads(ours.text(f"kaldi-py transcribe {DEV} --format json"))["lm_weight"]
    decode_again(ours, DEV)
    assert json.loads(ours.text(f"kaldi-py transcribe {DEV} --format json"))["lm_weight"] != before
    words = ours.text(f"kaldi-py transcribe {DEV}").splitlines()
    ours.out(score)
    assert words == scored_words(recipe / DEV)


@pytest.mark.parametrize("scored", ["data/dev", "--nist data/dev_nist"])
def test_other_references_leave_the_tuned_weights(scored, ours, recipe):
    ours.out(f"kaldi-py score --min-lmwt 7 --max-lmwt 15 {scored} {GRAPH_DIR} {DEV}")
    ours.out(f"mkdir other; kaldi-py transcribe {DEV} --lmwt 7 -o other/text")
    tuned = kaldi_py.transcribe(recipe / DEV).decoding.weighting
    assert tuned.lm_weight > 10
    assert kaldi_py.transcribe(recipe / DEV, data=recipe / "other").decoding.weighting == tuned
    assert kaldi_py.calibrate(recipe / DEV, data=recipe / "other").decoding.weighting == tuned


def test_two_ids_with_one_spelling_are_one_word(tmp_path):
    lattice = "0 1 1 0,0, | 0 1 2 0,0, | 0 1 3 0.1,0, | 1 0,0,"
    make_up(tmp_path, b"u a\n", [entry("u", lattice)], [b"a", b"a", b"b"])
    transcript = kaldi_py.transcribe(tmp_path / "decode", graph=tmp_path / "graph", lmwt=10)
    (word,) = transcript.utterances[0].words
    assert (word.text, word.confidence, word.competitors) == ("a", 0.6885, (("b", 0.3115),))


def test_the_recipes_filter_counts_from_any_directory(ours, recipe):
    (recipe / "local").mkdir(exist_ok=True)
    add_filter(recipe, "wer_output_filter", "#!/bin/sh\nsed 's/ THE\\b//g'\n")
    result = kaldi_py.calibrate(recipe / DEV, lmwt=12)
    assert result.left_out == ours.text(f"kaldi-py transcribe {DEV} --lmwt 12").split().count("THE")


@pytest.mark.parametrize("format", ["text", "ctm", "json"])
def test_an_output_replaces_only_its_own_kind(format, ours, recipe):
    command = f"kaldi-py transcribe {DEV} --lmwt 12 --format {format}"
    for path in ("data/dev/text", f"{DEV}/lat.2.gz", "exp/tri1/final.mdl"):
        before = (recipe / path).read_bytes()
        assert "exists" in ours.error(f"{command} -o {path}")
        assert (recipe / path).read_bytes() == before
    assert ours.out(f"{command} -o out; {command} -o out; cat out") == ours.out(command)
    for other in {"text", "ctm", "json", "srt", "vtt"} - {format}:
        assert "exists" in ours.error(f"{command.replace(format, other)} -o out")


def test_corrected_subtitles_are_kept(ours, tmp_path):
    command = "kaldi-py transcribe $DECODE --lmwt 12 --format srt --output-dir subs"
    ours.out(f"{command}; {command}")
    last = max((tmp_path / "subs").iterdir())
    corrected = last.read_text().lower()
    last.unlink()
    last.write_text(corrected)
    (tmp_path / "subs/utt2spk").touch()  # For file systems that keep no marks.
    assert "exists" in ours.error(command)
    assert last.read_text() == corrected


def test_the_data_of_another_decode_is_refused(ours):
    assert "other utterances" in ours.error(
        "kaldi-py transcribe $DECODE --lmwt 12 --data $DEMO/data/test"
    )
    assert "no utterance id is shared" in ours.error(
        "kaldi-py calibrate $DEMO/data/test $DECODE fitted.json --lmwt 12"
    )


def test_options_may_stand_between_the_directories(ours):
    assert ours.out("kaldi-py transcribe $GRAPH --lmwt 12 $DECODE")


def test_words_that_the_phones_do_not_spell_are_refused(ours, tmp_path):
    shutil.copytree(GRAPH, tmp_path / "graph")

    def shifted(number):
        return str(int(number) + (number != "0"))

    for name, columns in (("words.txt", [1]), ("phones/align_lexicon.int", [0, 1])):
        rows = map(str.split, (GRAPH / name).read_text().splitlines())
        lines = (" ".join(shifted(f) if n in columns else f for n, f in enumerate(r)) for r in rows)
        (tmp_path / "graph" / name).write_text("\n".join(lines))
    with (tmp_path / "graph/words.txt").open("a") as table:
        table.write("\nNEW 1\n")
    for command in (
        "transcribe graph $DECODE --lmwt 12",
        "calibrate $DEMO/data/dev graph $DECODE fitted.json --lmwt 12",
        "select graph $DECODE $DEMO/data/dev out --drop-worst 1",
    ):
        assert "do not spell the words" in ours.error(f"kaldi-py {command}")


@pytest.mark.parametrize("mbr", ["false", "true"])
def test_phone_lattices_give_a_phone_ctm(mbr, ours, kaldi, recipe):
    (recipe / "exp/tri1/phones").mkdir()
    best = f'lattice-1best --acoustic-scale=0.125 "ark:gunzip -c {DEV}/lat.1.gz|" ark:-'
    ours.out(
        f"{best} | lattice-to-phone-lattice exp/tri1/final.mdl ark:- ark:exp/tri1/phones/lat.1.gz"
    )
    times = "nbest-to-linear ark:- ark:- | ali-to-phones --ctm-output exp/tri1/final.mdl ark:- -"
    names = dict(line.split()[::-1] for line in (GRAPH / "phones.txt").read_text().splitlines())
    expected = [
        (key, float(start), float(length), names[phone])
        for key, _, start, length, phone in map(
            str.split, kaldi(f"{best} | {times}").decode().splitlines()
        )
    ]
    ctm = ours.text(f"kaldi-py transcribe exp/tri1/phones --lmwt 8 --format ctm --decode-mbr {mbr}")
    found = [(f[0], float(f[2]), float(f[3]), f[4]) for f in map(str.split, ctm.splitlines())]
    assert found == sorted(expected)
