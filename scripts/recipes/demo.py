"""The demo's test set, with the files that recipes expect beside it."""

import shutil
from collections import defaultdict
from pathlib import Path

from recipes.checks import DATA, GRAPH

DEMO = Path(__file__).resolve().parents[2] / "egs/kjv/s5"
_SHIPPED = (
    "data/*/*",
    "exp/tri?/final.mdl",
    "exp/tri1/graph/*.txt",
    "exp/tri1/graph/phones/*",
    *(f"exp/tri?/decode_{s}/{file}" for s in ("dev", "test") for file in ("lat.*.gz", "num_jobs")),
)
GLM = """\
;; sclite's filter needs a comment first, and one rule.
* name "none.glm"
* desc "Changes nothing in the demo"
* format = 'NIST1'
* max_nrules = '10'
* copy_no_hit = 'T'
* case_sensitive = 'F'
UH => %HESITATION / [ ] __ [ ]
"""


def _table(path: Path) -> dict[str, str]:
    return dict(line.strip().split(" ", 1) for line in path.read_text().splitlines())


def _data_files(data: Path) -> dict[str, list[str]]:
    """Each speaker's utterances are laid end to end in one recording, a second apart."""
    text, durations = _table(data / "text"), _table(data / "utt2dur")
    utterances = defaultdict(list)
    for key, speaker in _table(data / "utt2spk").items():
        utterances[speaker].append(key)
    files = defaultdict(list)
    for speaker, keys in utterances.items():
        files["spk2utt"].append(" ".join([speaker, *keys]))
        files["wav.scp"].append(f"{speaker} {speaker}.wav")
        files["reco2file_and_channel"].append(f"{speaker} {speaker} A")
        begin = 0.0
        for key in keys:
            end = begin + float(durations[key])
            files["segments"].append(f"{key} {speaker} {begin:.2f} {end:.2f}")
            files["stm"].append(f"{speaker} A {speaker} {begin:.2f} {end:.2f} {text[key]}")
            begin = end + 1
    return files


def copy_demo(target: Path) -> Path:
    """Its data and decodes, without the results of anyone who has tried it."""
    for path in (path for pattern in _SHIPPED for path in DEMO.glob(pattern)):
        copy = target / path.relative_to(DEMO)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return target


def lay_out_demo(recipe: Path) -> None:
    shutil.rmtree(copy_demo(recipe) / "exp/tri1/decode_dev")
    for name, lines in _data_files(recipe / DATA).items():
        (recipe / DATA / name).write_text("".join(f"{line}\n" for line in lines))
    (recipe / DATA / "glm").write_text(GLM)
    (recipe / GRAPH / "oov.int").write_text("1\n")
    (recipe / GRAPH / "phones/optional_silence.int").write_text("1\n")
