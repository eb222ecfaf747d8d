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


def _table(path: Path) -> dict[str, str]:
    return dict(line.strip().split(" ", 1) for line in path.read_text().splitlines())


def _speaker_files(data: Path) -> dict[str, list[str]]:
    """Each speaker's utterances lie in one recording, which has the speaker's name."""
    utterances = defaultdict(list)
    for key, speaker in _table(data / "utt2spk").items():
        utterances[speaker].append(key)
    return {
        "spk2utt": [" ".join([speaker, *keys]) for speaker, keys in utterances.items()],
        "wav.scp": [f"{speaker} {speaker}.wav" for speaker in utterances],
    }


def copy_demo(target: Path) -> Path:
    """Its data and decodes, without the results of anyone who has tried it."""
    for path in (path for pattern in _SHIPPED for path in DEMO.glob(pattern)):
        copy = target / path.relative_to(DEMO)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return target


def lay_out_demo(recipe: Path) -> None:
    shutil.rmtree(copy_demo(recipe) / "exp/tri1/decode_dev")
    for name, lines in _speaker_files(recipe / DATA).items():
        (recipe / DATA / name).write_text("".join(f"{line}\n" for line in lines))
    shutil.copytree(recipe / f"{DATA}_nist", recipe / DATA, dirs_exist_ok=True)
    (recipe / GRAPH / "oov.int").write_text("1\n")
    (recipe / GRAPH / "phones/optional_silence.int").write_text("1\n")
