"""Overlapping windows and word pieces."""

import json
import random
import re
import shutil

import pytest
from support import DECODE, GRAPH
from support.lattices import entry
from support.long_recordings import join_end_to_end
from support.recipe import add_filter, make_up
from support.speech import write_language

import kaldi_py


def spoken(frames):
    """The transition-ids of the toy language's one-phone word."""
    return "_".join("4" + "3" * (frames - 1))


def aligned(timed_words):
    """A path from each word's id and frames."""
    arcs = [f"{n} {n + 1} {w} 0,0,{spoken(frames)}" for n, (w, frames) in enumerate(timed_words)]
    return " | ".join([*arcs, f"{len(arcs)} 0,0,"])


def make_aligned(directory, text, archive, words):
    make_up(directory, text, [archive], [word.encode() for word in words])
    write_language(directory)
    (directory / "graph/phones").mkdir()
    (directory / "boundaries").rename(directory / "graph/phones/word_boundary.int")
    (directory / "toy.mdl").rename(directory / "final.mdl")
    (directory / "frame_shift").write_text("0.01\n")


def transcribed(directory, **options):
    places = {"graph": directory / "graph", "data": directory / "data"}
    return kaldi_py.transcribe(directory / "decode", lmwt=10, **places, **options)


def words_in_time(transcript):
    return [line.split()[4] for line in transcript.ctm().splitlines()]


def make_windows(directory, seed, spans, speaker):
    """Each window hears the same distinct words, and places their boundaries up to 40 ms off."""
    rng = random.Random(seed)
    bounds = [0]
    while bounds[-1] < 100 * max(end for _, end in spans):
        bounds.append(bounds[-1] + rng.randint(20, 60))
    archive = segments = speakers = ""
    for number, (start, end) in enumerate(spans):
        own = [bound + rng.randint(-4, 4) * bool(bound) for bound in bounds]
        own = [min(max(bound, 100 * start), 100 * end) for bound in own]
        heard = [(n + 1, own[n + 1] - own[n]) for n in range(len(own) - 1) if own[n + 1] > own[n]]
        key = f"w{number}"
        archive += entry(key, aligned(heard))
        segments += f"{key} talk {start} {end}\n"
        speakers += f"{key} {speaker(number) or key}\n"
    make_aligned(directory, b"", archive, [str(n) for n in range(1, len(bounds))])
    (directory / "data/segments").write_text(segments)
    (directory / "data/utt2spk").write_text(speakers)


SLIDING = [(start, start + 15) for start in range(0, 50, 10)] + [(50, 58)]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    ("spans", "speaker"),
    [
        (SLIDING, lambda n: "anne"),
        (SLIDING, lambda n: None),
        ([(start, start + 15) for start in range(0, 30, 5)], lambda n: None),
        ([(0, 20), (5, 9), (17, 24), (22, 40)], lambda n: "anne"),
    ],
)
def test_each_word_of_an_overlap_comes_once(spans, speaker, seed, tmp_path):
    make_windows(tmp_path, seed, spans, speaker)
    everything = words_in_time(transcribed(tmp_path, keep_overlaps=True))
    assert len(everything) > len(set(everything))
    assert words_in_time(transcribed(tmp_path)) == sorted(set(everything), key=int)
    plain = transcribed(tmp_path, times=False, confidences=False).text().split()
    assert [word for word in plain if word.isdigit()] == sorted(set(everything), key=int)


@pytest.mark.parametrize(
    ("spans", "speaker", "warns"),
    [(SLIDING, lambda n: "ab"[n % 2], False), ([(0, 9), (7, 12), (11, 20)], lambda n: None, True)],
)
def test_two_speakers_at_once_keep_their_words(spans, speaker, warns, tmp_path):
    make_windows(tmp_path, 0, spans, speaker)
    transcript = transcribed(tmp_path)
    assert transcript.ctm() == transcribed(tmp_path, keep_overlaps=True).ctm()
    assert bool(transcript.warnings) == warns


def test_windows_of_real_lattices_give_the_words_of_the_whole(ours, tmp_path):
    keys, lattices = zip(*list(kaldi_py.read_lattices(DECODE / "lat.1.gz"))[:7], strict=True)
    starts = [sum(each.num_frames for each in lattices[:n]) / 100 for n in range(8)]
    shutil.copy(DECODE.parent / "final.mdl", tmp_path)
    for name, spans in (("whole", [(0, 7)]), ("windows", [(0, 3), (2, 5), (4, 7)])):
        (tmp_path / name).mkdir()
        joined = {keys[a]: join_end_to_end(lattices[a:b]) for a, b in spans}
        kaldi_py.write_lattices(tmp_path / name / "lat.1.gz", joined.items())
        lines = [f"{keys[a]} talk {starts[a]} {starts[b]}\n" for a, b in spans]
        (tmp_path / name / "segments").write_text("".join(lines))
        (tmp_path / name / "utt2spk").write_text("".join(f"{keys[a]} anne\n" for a, _ in spans))
    whole, windows = (
        ours.text(f"kaldi-py transcribe {GRAPH} {name} --data {name} --lmwt 12 --format ctm")
        for name in ("whole", "windows")
    )
    assert whole.count("\n") > 70 and re.sub(r" \S+\n", "", windows) == re.sub(r" \S+\n", "", whole)


# The first piece is `hel` three times in four.
DOUBTFUL = "0 1 1 0,0,4_3 | 0 1 4 1.098612,0,4_3 | 1 2 2 0,0,4_3_3 | 2 3 3 0,0,4 | 3 0,0,"


@pytest.mark.parametrize(
    ("pieces", "script"),
    [("hel@@ lo you wil@@", "s/@@ //g"), ("▁hel lo ▁you ▁wil", r"s/ //g; s/▁/ /g")],
)
def test_pieces_are_joined_where_the_recipe_joins_them(pieces, script, ours, tmp_path):
    make_aligned(tmp_path, b"u hello you\n", entry("u", DOUBTFUL), pieces.split())
    command = "kaldi-py transcribe graph decode --lmwt 10"
    unjoined = ours.run(command)
    assert unjoined.stdout.decode().split()[1:] == pieces.split()[:3]
    assert b"--join-pieces" in unjoined.stderr
    assert ours.text(f"{command} --join-pieces") == "u hello you\n"
    add_filter(tmp_path, "wer_output_filter", f"#!/bin/sh\nsed '{script}'\n")
    assert ours.text(f"{command} --format ctm") == (
        "u 1 0.000 0.050 hello 0.7500\nu 1 0.050 0.010 you 1.0000\n"
    )
    assert json.loads(ours.text(f"{command} --format json"))["utterances"][0]["confidence"] == 0.875
    assert ours.out(f"{command} --keep-pieces") == unjoined.stdout


def test_a_piece_may_hold_no_word_or_two(tmp_path):
    pieces = "打开 ▁MUSIC▁PLAYER ▁ X Y".split()
    make_aligned(tmp_path, b"", entry("u", aligned((n, 10) for n in range(1, 6))), pieces)
    words = transcribed(tmp_path, join_pieces=True).utterances[0].words
    assert [word[:3] for word in words] == [
        ("打开", 0, 0.1),
        ("MUSIC", 0.1, 0.15),
        ("PLAYER", 0.15, 0.2),
        ("XY", 0.2, 0.5),
    ]
