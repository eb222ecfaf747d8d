"""Makes a recipe whose decodes hold one long recording: kjv's test lattices joined end to end.

    python tests/support/long_recordings.py OUT MINUTES [KJV]

OUT gets data/test (also with segments, an STM and a GLM), exp/tri1/graph and
exp/tri{1,2}/decode_test. KJV is the full-size set, and by default the demo's cut of it.
"""

import shutil
import sys
from itertools import cycle
from pathlib import Path

import kaldi_py

DEMO = Path(__file__).resolve().parents[2] / "egs/kjv/s5"
KEY = "lecture"
FRAME_SHIFT = 0.01
_GLM = ";; Changes nothing.\n* format = 'NIST1'\n* copy_no_hit = 'T'\nUH => UH / [ ] __ [ ]\n"


def join_end_to_end(lattices):
    """One lattice in which each part's final weights are epsilon arcs to the next part."""
    lines, offset = [], 0
    for lattice in lattices:
        following = offset + lattice.num_states
        for line in lattice.to_text().splitlines():
            fields = line.split("\t")
            source = int(fields[0]) + offset
            if len(fields) > 2:
                lines.append(" ".join([str(source), str(int(fields[1]) + offset), *fields[2:]]))
            else:
                lines.append(" ".join([str(source), str(following), "0", *fields[1:]]))
        offset = following
    return kaldi_py.Lattice.from_text("\n".join([*lines, str(offset)]))


def _write_data(data, sentences, seconds):
    words = " ".join(sentences)
    stm, begin = [], 0.0
    for sentence, length in zip(sentences, seconds, strict=True):
        stm.append(f"{KEY} A speaker {begin:.2f} {begin + length:.2f} {sentence}")
        begin += length
    files = {
        "text": f"{KEY} {words}",
        "utt2spk": f"{KEY} {KEY}",
        "spk2utt": f"{KEY} {KEY}",
        "utt2dur": f"{KEY} {begin:.2f}",
        "segments": f"{KEY} {KEY} 0.00 {begin:.2f}",
        "wav.scp": f"{KEY} {KEY}.wav",
        "reco2file_and_channel": f"{KEY} {KEY} A",
        "stm": "\n".join(stm),
        "glm": _GLM.rstrip(),
    }
    data.mkdir(parents=True)
    for name, text in files.items():
        (data / name).write_text(f"{text}\n")


def make_long_recording(out, minutes, kjv=DEMO):
    """The utterances repeat for as long as needed."""
    out, kjv = Path(out), Path(kjv)
    systems = {
        name: dict(kaldi_py.read_lattices(kjv / "exp" / name / "decode_test"))
        for name in ("tri1", "tri2")
    }
    text = dict(line.split(" ", 1) for line in (kjv / "data/test/text").read_text().splitlines())
    keys, seconds = [], []
    for key in cycle(text):
        keys.append(key)
        seconds.append(systems["tri1"][key].num_frames * FRAME_SHIFT)
        if sum(seconds) >= 60 * minutes:
            break
    _write_data(out / "data/test", [text[key] for key in keys], seconds)
    graph = kjv / "lang" if (kjv / "lang").is_dir() else kjv / "exp/tri1/graph"
    for file in [*graph.glob("*.txt"), *graph.glob("phones/*")]:
        copy = out / "exp/tri1/graph" / file.relative_to(graph)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    for name, lattices in systems.items():
        decode = out / "exp" / name / "decode_test"
        decode.mkdir(parents=True)
        shutil.copyfile(kjv / "exp" / name / "final.mdl", decode.parent / "final.mdl")
        (decode / "num_jobs").write_text("1\n")
        joined = join_end_to_end(lattices[key] for key in keys)
        kaldi_py.write_lattices(decode / "lat.1.gz", {KEY: joined})
    return out


if __name__ == "__main__":
    make_long_recording(sys.argv[1], float(sys.argv[2]), *sys.argv[3:])
