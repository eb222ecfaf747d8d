"""kaldi-py select."""

import json
import shutil

import pytest
from support import DECODE, DEMO, GRAPH, KALDI_SOURCE, needs_kaldi_source
from support.lattices import entry
from support.recipe import make_up

import kaldi_py

SURE = "kaldi-py select $GRAPH $DECODE data out --lmwt 15"


def table(path):
    return dict(line.partition(" ")[::2] for line in path.read_text().splitlines())


@pytest.fixture
def data(tmp_path):
    """The demo's dev set, with a recording for each speaker, features, and CRLF in one file."""
    data = shutil.copytree(DEMO / "data/dev", tmp_path / "data")
    speakers, lengths = table(data / "utt2spk"), table(data / "utt2dur")
    starts = {key: 100 * n for n, key in enumerate(speakers)}
    names = sorted(set(speakers.values()))
    files = {
        "segments": [f"{k} r{speakers[k]} {t} {t + float(lengths[k])}" for k, t in starts.items()],
        "feats.scp": [f"{key} feats.ark:{start}" for key, start in starts.items()],
        "wav.scp": [f"r{name} sox  '{name} 1.flac' -t wav - |" for name in names],
        "reco2dur": [f"r{name} 99999\r" for name in names],
        "cmvn.scp": [f"{name} cmvn.ark:1" for name in reversed(names)],
        "spk2gender": [f"{name} f" for name in names],
        "frame_shift": ["0.01"],
        "utt2spk.bak": ["stale"],
    }
    for name, lines in files.items():
        (data / name).write_text("".join(f"{line}\n" for line in lines))
    return data


def test_the_surest_hypotheses_become_the_text(ours, data, tmp_path):
    (data / "text").unlink()
    said = ours.text(f"{SURE} --min-confidence 0.93")
    utterances = kaldi_py.transcribe(DECODE, lmwt=15).utterances
    sure = {each.key: each.text for each in utterances if each.confidence >= 0.93}
    assert table(tmp_path / "out/text") == sure and 0 < len(sure) < len(utterances)
    assert said.startswith(f"Kept {len(sure)} of {len(utterances)} utterances")
    recordings = {line.split()[0] for line in table(tmp_path / "out/segments").values()}
    assert table(tmp_path / "out/wav.scp") == {r: table(data / "wav.scp")[r] for r in recordings}
    selection = kaldi_py.select(DECODE, data, tmp_path / "again", lmwt=15, min_confidence=0.93)
    assert {each.key: each.text for each in selection.kept} == sure
    ours.out("diff -r out again")


@needs_kaldi_source
@pytest.mark.parametrize("options", ["--lmwt 15 --hours 0.01", "--drop-worst 20"])
def test_kaldi_accepts_the_directory(options, ours, data, tmp_path):
    (tmp_path / "utils").symlink_to(KALDI_SOURCE / "egs/wsj/s5/utils")
    said = ours.text(f"kaldi-py select $DECODE data out {options}; utils/validate_data_dir.sh out")
    assert "Successfully validated" in said


@pytest.mark.parametrize("without", [(), ("segments",), ("segments", "utt2dur")])
def test_hours_are_filled_surest_first(without, data):
    for name in without:
        (data / name).unlink()
    selection = kaldi_py.select(DECODE, data, lmwt=15, hours=0.02)
    following = selection.dropped[-1]
    assert selection.hours <= 0.02 < selection.hours + following.seconds / 3600
    assert min(each.confidence for each in selection.kept) >= following.confidence


def test_oracle_errors_are_kaldis(ours, kaldi, data):
    ids = table(GRAPH / "words.txt")
    references = table(data / "text")
    numbered = (
        " ".join([key, *(ids.get(word, ids["<UNK>"]) for word in text.split())]) + "\n"
        for key, text in references.items()
    )
    (data / "text.int").write_text("".join(numbered))
    script = (
        'lattice-oracle "ark:gunzip -c $DECODE/lat.*.gz|" ark:data/text.int ark:/dev/null ark,t:-'
    )
    expected = {k: int(n) for k, n in map(str.split, kaldi(script).decode().splitlines())}
    selection = kaldi_py.select(DECODE, data, max_oracle_wer=10)
    assert {c.key: c.oracle_errors for c in selection.kept + selection.dropped} == expected
    assert {c.key for c in selection.kept} == {
        key for key, errors in expected.items() if 10 * errors <= len(references[key].split())
    }
    listed = ours.text("kaldi-py select $DECODE data --list --max-oracle-wer 10")
    assert [line.split()[0] for line in listed.splitlines()] == [c.key for c in selection.dropped]


@pytest.fixture(params=["run.pl", "./launch"])
def cmd(request, tmp_path):
    launcher = 'line="${*:3}"; for job in $(seq ${1#*:}); do bash -c "${line//JOB/$job}"; done'
    (tmp_path / "launch").write_text(f"#!/bin/bash\n{launcher}\n")
    (tmp_path / "launch").chmod(0o755)
    return request.param


def test_swapped_transcripts_are_the_worst(cmd, ours, data, tmp_path):
    shutil.copytree(DECODE, tmp_path / "decode")
    texts = table(data / "text")
    one, other = list(texts)[3:5]
    texts[one], texts[other] = texts[other], texts[one]
    (data / "text").write_text("".join(f"{key} {text}\n" for key, text in texts.items()))
    said = ours.text(f"kaldi-py select $GRAPH decode data out --drop-worst 2 --json --cmd {cmd}")
    assert json.loads(said)["dropped"]["utterances"] == 2
    assert table(tmp_path / "out/text") == {k: t for k, t in texts.items() if k not in (one, other)}


def test_an_output_that_exists_is_kept(ours, data, tmp_path):
    ours.out(f"{SURE} --hours 0.01; cp -r out out.before; cp -r data data.before")
    for out in ("out", "data", "data/text"):
        assert "exists" in ours.error(f"{SURE} --hours 0.02".replace(" out ", f" {out} "))
    assert "expected" in ours.error("kaldi-py select $GRAPH $DECODE data --lmwt 15 --hours 1")
    assert "takes no OUT" in ours.error("kaldi-py select $DECODE data out --hours 1 --list")
    ours.out("diff -r out out.before; diff -r data data.before")


@pytest.mark.parametrize(
    ("before", "options", "cause"),
    [
        (":", "", "give --min-confidence or --hours"),
        (":", "--hours 1 --drop-worst 1", "give --min-confidence or --hours"),
        (":", "--lmwt 15 --hours -1", "--hours cannot be -1"),
        (":", "--lmwt 15 --hours 0", "no utterance is left"),
        ("sed -i 1d data/feats.scp", "--lmwt 15 --hours 1", "feats.scp lacks the utterance"),
        ("rm -r data; cp -r $DEMO/data/test data", "--lmwt 15 --hours 1", "none of the decode's"),
        ("tr A-Z a-z < $DEMO/data/dev/text > data/text", "--drop-worst 1", "are not in"),
    ],
)
def test_refusals_leave_nothing(before, options, cause, ours, data, tmp_path):
    assert cause in ours.error(f"{before}; kaldi-py select $DECODE data out {options}")
    assert not (tmp_path / "out").exists()


def test_text_holds_only_what_training_can_read(tmp_path):
    archive = entry("a", "0 1 1 0,0,1 | 1 2 2 0,0,1 | 2 0,0,") + entry("b", "empty")
    make_up(tmp_path, b"a x\nb x\nc x\n", [archive], [b"<s>", b"hel@@"])
    places = (tmp_path / name for name in ("decode", "data", "out"))
    selection = kaldi_py.select(*places, graph=tmp_path / "graph", lmwt=10, min_confidence=0)
    assert (tmp_path / "out/text").read_text() == "a hel@@\n"
    assert "no lattice for utterance c" in selection.warnings[-1]


def test_chinese_transcripts_are_matched_by_their_characters(cmd, ours, tmp_path):
    words = ["今天", "天", "气", "汽", "SIL", "iPhone"]
    lattice = "0 1 1 0,0, | 1 2 2 0,0, | 2 3 3 1,0, | 2 3 4 0,0, | 3 4 5 0,0, | 4 5 6 0,0, | 5 0,0,"
    text = "a 今天天气 iPhone\nb 今天 天气 好 iPhone\n".encode()
    make_up(tmp_path, text, [entry("a", lattice), entry("b", lattice)], map(str.encode, words))
    command = f"kaldi-py select graph decode data --list --max-oracle-wer 0 --cmd {cmd}"
    result = ours.run(command)
    assert result.stdout.decode() == "b\t16.67\t1/6\t今天 天气 好 iPhone\t今天天气 iPhone\n"
    assert b"5 of 11 characters" in result.stderr
    assert b"0 of 6 words" in ours.run(f"{command} --unit word").stderr
