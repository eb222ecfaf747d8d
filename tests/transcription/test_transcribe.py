"""kaldi-py transcribe: words, times, competitors, subtitles and review lists."""

import json
import re
import shutil

import pytest
import webvtt
from support import CORPUS, DECODE, DEMO, GRAPH, needs_corpus
from support.lattices import entry
from support.recipe import make_up, replace

from kaldi_py.transcription.render.review import doubtful_runs
from kaldi_py.transcription.render.subtitles import subtitles
from kaldi_py.transcription.utterance import TranscribedUtterance
from kaldi_py.transcription.words import Word

RUN = "kaldi-py transcribe exp/graph exp/decode --lmwt 12"
MODEL = DECODE.parent / "final.mdl"
DURATIONS = dict(map(str.split, (DEMO / "data/dev/utt2dur").read_text().splitlines()))


@pytest.fixture
def exp(tmp_path):
    """A model directory that a test may change."""
    shutil.copytree(GRAPH, tmp_path / "exp/graph")
    shutil.copytree(DECODE, tmp_path / "exp/decode")
    shutil.copy(MODEL, tmp_path / "exp")
    return tmp_path / "exp"


def write_segments(directory, stretch=1.0):
    """Two recordings, in which the utterances come 100 s apart, last key first."""
    (directory / "data").mkdir(exist_ok=True)
    starts = {key: 100 * (len(DURATIONS) - n) for n, key in enumerate(DURATIONS)}
    lines = [
        f"{key} r/{n % 2} {starts[key]} {starts[key] + stretch * float(DURATIONS[key])}\n"
        for n, key in enumerate(DURATIONS)
    ]
    (directory / "data/segments").write_text("".join(lines))
    return starts


def rows(ctm):
    fields = map(str.split, ctm.splitlines())
    return [(key, float(start), float(length), word) for key, _, start, length, word, *_ in fields]


def kaldi_ctm(graph, decode, model, shift=0.01):
    return (
        f'lattice-1best --acoustic-scale=0.125 "ark:gunzip -c {decode}/lat.*.gz|" ark:- '
        f"| lattice-align-words {graph}/phones/word_boundary.int {model} ark:- ark:- "
        f"| nbest-to-ctm --frame-shift={shift} ark:- - "
        f"| awk 'NR == FNR {{w[$2] = $1; next}} {{$5 = w[$5]; print}}' {graph}/words.txt -"
    )


@pytest.mark.parametrize("mbr", ["false", "true"])
def test_words_are_those_of_the_best_scoring_cell(mbr, ours, exp):
    options = f"--decode-mbr {mbr} --min-lmwt 13 --max-lmwt 15"
    ours.out(f"kaldi-py score {options} $DEMO/data/dev exp/graph exp/decode")
    weight, wip = (exp / "decode/scoring_kaldi/best_wer").read_text().split()[-1].split("_")[1:]
    scored = (exp / f"decode/scoring_kaldi/penalty_{wip}/{weight}.txt").read_text().splitlines()
    command = "kaldi-py transcribe exp/graph exp/decode"
    assert ours.text(command).splitlines() == sorted(map(str.strip, scored))
    timed = [row[3] for row in rows(ours.text(f"{command} --format ctm"))]
    assert timed == [word for line in sorted(scored) for word in line.split()[1:]]


def test_an_unscored_decode_needs_a_weight(ours):
    assert "--lmwt" in ours.error("kaldi-py transcribe $GRAPH $DECODE")


def test_times_are_kaldis_by_boundaries_and_by_lexicon(ours, kaldi, exp):
    expected = rows(kaldi(kaldi_ctm("$GRAPH", "$DECODE", "$DECODE/../final.mdl")).decode())
    assert rows(ours.text(f"{RUN} --lmwt 8 --format ctm")) == sorted(expected)
    (exp / "graph/phones/word_boundary.int").unlink()
    assert rows(ours.text(f"{RUN} --lmwt 8 --format ctm")) == sorted(expected)


@needs_corpus
@pytest.mark.parametrize(
    ("name", "shift"),
    [("odd/chain-with-model", 0.03), ("weather-tri1", 0.01), ("indonesian-mono", 0.01)],
)
def test_corpus_times(name, shift, ours, live_kaldi):
    graph, decode, model = (CORPUS / name / part for part in ("graph", "decode", "final.mdl"))
    expected = rows(live_kaldi.text(kaldi_ctm(graph, decode, model, shift)))
    found = ours.text(f"kaldi-py transcribe {graph} {decode} --lmwt 8 --format ctm")
    assert rows(found) == sorted(expected)


@pytest.mark.parametrize(
    ("name", "value"), [("frame_subsampling_factor", 3), ("frame_shift", 0.03)]
)
def test_the_frame_shift_is_found_beside_the_model(name, value, ours, exp):
    plain = rows(ours.text(f"{RUN} --format ctm"))
    (exp / name).write_text(f"{value}\r\n")
    slow = rows(ours.text(f"{RUN} --format ctm"))
    assert [row[1] for row in slow] == pytest.approx([3 * row[1] for row in plain])


@needs_corpus
def test_a_chain_model_without_its_factor_gets_no_guess(ours, tmp_path):
    chain = CORPUS / "odd/chain-with-model"
    shutil.copytree(chain / "decode", tmp_path / "decode", copy_function=shutil.copyfile)
    (tmp_path / "final.mdl").symlink_to(chain / "final.mdl")
    command = f"kaldi-py transcribe {chain}/graph decode --lmwt 8 --format ctm"
    assert "chain model" in ours.error(command)
    assert ours.out(f"{command} --frame-shift 0.03")


def test_durations_expose_a_wrong_frame_shift(ours, exp, tmp_path):
    write_segments(tmp_path, stretch=3)
    assert "--frame-shift 0.03" in ours.error(f"{RUN} --format ctm --data data")
    assert ours.out(f"{RUN} --format ctm --data data --frame-shift 0.03")


@pytest.mark.parametrize("missing", ["final.mdl", "graph/phones"])
def test_no_times_are_better_than_false_ones(missing, ours, exp):
    (exp / missing).rename(exp / "elsewhere")
    for format in ("ctm", "srt"):
        assert "word times are unknown" in ours.error(f"{RUN} --format {format}")
    result = ours.run(f"{RUN} --format json")
    assert b"word times are unknown" in result.stderr
    first = json.loads(result.stdout)["utterances"][0]
    assert first["untimed"] and {word["start"] for word in first["words"]} == {None}
    assert ours.text(f"{RUN} --review-below 0.8").split()[1:3] == ["-", "-"]


def test_another_systems_model_is_refused(ours, exp):
    message = ours.error(f"{RUN} --format json --model $DEMO/exp/tri2/final.mdl")
    assert "does not match" in message


def test_cut_off_and_unalignable_utterances(ours, exp):
    script = 'lattice-1best "ark:gunzip -c exp/decode/lat.1.gz|" ark:- '
    script += "| nbest-to-linear ark:- ark,t:ids ark,t:words; head -n1 -q ids words"
    ids, words = (line.split()[1:] for line in ours.text(script).splitlines())

    def linear(words, ids):
        arcs = [f"{n} {n + 1} {word} 0,0," for n, word in enumerate(words)]
        return " | ".join([*arcs, f"{len(words)} 0,0,{'_'.join(ids)}"])

    def decode(archive):
        shutil.rmtree(exp / "decode")
        (exp / "decode").mkdir()
        ours.out("gzip > exp/decode/lat.1.gz", archive.encode())

    decode(entry("u", linear(words, ids)))
    whole = rows(ours.text(f"{RUN} --format ctm"))
    frames = round(100 * whole[3][1]) + 2
    decode(entry("u", linear(words[:4], ids[:frames])) + entry("v", linear(words, ids[:frames])))
    assert "utterance v" in ours.error(f"{RUN} --format ctm")
    kept = rows(ours.text(f"{RUN} --format ctm --skip-untimed"))
    assert kept == [*whole[:3], ("u", whole[3][1], 0.02, whole[3][3])]


def test_segments_give_recording_time(ours, exp, tmp_path):
    starts = write_segments(tmp_path)
    alone = rows(ours.text(f"{RUN} --format ctm"))
    (tmp_path / "data/reco2file_and_channel").write_text("r/0 call A\nr/1 call B\n")
    ctm = ours.text(f"{RUN} --format ctm --data data")
    moved = sorted((round(start + starts[key], 3), word) for key, start, _, word in alone)
    assert sorted((start, word) for _, start, _, word in rows(ctm)) == moved
    places = [(line[:6], float(line.split()[2])) for line in ctm.splitlines()]
    assert places == sorted(places) and {place for place, _ in places} == {"call A", "call B"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda lines: lines[1:], "not listed"),
        (lambda lines: lines + lines[:1], "listed twice"),
        (lambda lines: [lines[0].split()[0] + " r 0 nan", *lines[1:]], "not a time"),
        (lambda lines: [lines[0].split()[0] + " r 0 1", *lines[1:]], "it lasts 1.00 s"),
    ],
)
def test_bad_segments(change, cause, ours, exp, tmp_path):
    write_segments(tmp_path)
    path = tmp_path / "data/segments"
    path.write_text("\n".join(change(path.read_text().splitlines())))
    assert cause in ours.error(f"{RUN} --format ctm --data data")


def test_subtitle_files(ours, exp, tmp_path):
    write_segments(tmp_path)
    assert "--output-dir" in ours.error(f"{RUN} --format srt --data data")
    ours.out(f"{RUN} --format vtt --data data --output-dir out")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["r%2F0.vtt", "r%2F1.vtt"]
    ours.out(f"{RUN} --format srt --data data --recording r/1 --grey-below 0.8 > one.srt")
    spoken = rows(ours.text(f"{RUN} --format ctm --data data --recording r/1"))
    for cues in webvtt.read(tmp_path / "out/r%2F1.vtt"), webvtt.from_srt(tmp_path / "one.srt"):
        assert " ".join(cue.text for cue in cues).split() == [row[3] for row in spoken]
        assert cues[0].start_time.in_milliseconds() == round(1000 * spoken[0][1])
        for cue in cues:
            lines = cue.text.split("\n")
            assert len(lines) <= 2 and max(map(len, lines)) <= 42
            assert 0 < cue.end_time.in_milliseconds() - cue.start_time.in_milliseconds() <= 7000


def said(text):
    """Words of 0.2 s each. `|` is a second's pause, `,` a short one; `?` marks a doubtful word."""
    words, time = [], 0.0
    for token in text.split():
        if token not in "|,":
            confidence = 0.5 if token.endswith("?") else 1.0
            words.append(Word(token.rstrip("?"), time, time + 0.2, confidence, confidence, ()))
        time += 1 if token == "|" else 0.2
    return [TranscribedUtterance("u", words, "r")]


def cue_texts(*arguments, **options):
    return re.findall(r"--> .*\n((?:.+\n)+)", subtitles(*arguments, **options))


def test_subtitles_break_at_pauses():
    assert subtitles(said("a b | !SIL c"), "srt") == (
        "1\n00:00:00,000 --> 00:00:00,400\na b\n\n2\n00:00:01,600 --> 00:00:01,800\nc\n\n"
    )
    found = cue_texts(said("aa bb , cc dd ee ff"), "srt", line_width=5)
    assert found == ["aa bb\n", "cc dd\nee ff\n"]


def test_chinese_is_joined_and_twice_as_wide():
    found = cue_texts(said("我 想 喝 iced coffee | 今天 天气 很 好"), "vtt")
    assert found == ["我想喝 iced coffee\n", "今天天气很好\n"]
    assert cue_texts(said("今天 天气 很 好"), "vtt", line_width=8) == ["今天\n天气很好\n"]


def test_words_stay_text_and_doubtful_ones_are_grey():
    words = said(r"<unk>? AT&T &lt; --> {\an8}")
    assert cue_texts(words, "vtt", grey_below=0.8) == [
        "<c.doubtful>&lt;unk&gt;</c> AT&amp;T &amp;lt; --&gt; {\\an8}\n"
    ]
    assert cue_texts(words, "srt", grey_below=0.8) == [
        '<font color="gray">[unk]</font> AT&T \uff06lt; --\u203a \uff5b\\an8}\n'
    ]


def test_review_lists_stretches_in_context():
    lines = [run.line() for run in doubtful_runs(said("a b c d? e f? g h i?"), 0.8)]
    assert lines == ["r 0.60 1.20 0.50 b c [d e f] g h\n", "r 1.60 1.80 0.50 g h [i]\n"]


def test_review_keeps_every_doubtful_word(ours, exp):
    everything = ours.text(f"{RUN} --format ctm").splitlines()
    listed = ours.text(f"{RUN} --format ctm --review-below 0.8").splitlines()
    doubtful = {line for line in everything if float(line.split()[5]) < 0.8}
    assert doubtful and doubtful <= set(listed) and len(listed) < len(everything) / 2


def test_confidences_and_competitors(ours, tmp_path):
    archive = entry("a", "A") + entry("b", "B") + entry("d", "D") + entry("e", "empty")
    make_up(tmp_path, b"", [archive], [word.encode() for word in "一二三四五"])

    def words(key, options):
        result = ours.run(f"kaldi-py transcribe graph decode --format json {options}")
        assert b"no complete path, so no words, for utterance e" in result.stderr
        (found,) = (u for u in json.loads(result.stdout)["utterances"] if u["utterance"] == key)
        return [(word["word"], word["confidence"], word["rivals"]) for word in found["words"]]

    assert words("a", "--lmwt 10")[0] == ("一", 0.7311, [{"word": "二", "posterior": 0.2689}])
    assert [word[:2] for word in words("b", "--lmwt 1")] == [("一", 0.4), ("二", 0.4)]
    by_risk = words("b", "--lmwt 1 --decode-mbr true")
    assert [word[:2] for word in by_risk] == [("三", 0.6), ("二", 0.4)]
    assert None in [rival["word"] for w in words("d", "--lmwt 10 --wip -1") for rival in w[2]]


def test_words_in_another_encoding(ours, tmp_path):
    make_up(tmp_path, b"", [entry("u", "F")], [b"a", "好".encode("gbk")])
    command = "kaldi-py transcribe graph decode --lmwt 1"
    assert ours.out(command) == "u 好\n".encode("gbk")
    assert "--encoding" in ours.error(f"{command} --format json")
    assert '"好"' in ours.text(f"{command} --format json --encoding gbk")
    replace(tmp_path / "graph/words.txt", "<eps> 0\n")
    assert "utterance u: word id 2 is not in" in ours.error(command)
