"""`kaldi_py.wer` beside the fastest Python packages, and `wer`, `compare` and `results`."""

from cases import Case
from cases.scoring import MANY_UTTERANCES

# The references of kjv dev, with three words in twenty replaced, dropped or doubled.
NOISY = """cut -d' ' -f2- $CORPUS/kjv/data/dev/text | python -c '
import random, sys
random.seed(0)
lines = [line.split() for line in sys.stdin] * 100
words = [word for line in lines for word in line]
def heard(word):
    count = random.choice([0, 1, 1, 1, 2])
    return random.choices(words, k=count) if random.random() < 0.15 else [word]
for name, said in (("kjv", lines), ("long", [words[:100000]])):
    open(name + "_ref", "w").writelines(" ".join(line) + "\\n" for line in said)
    wrong = (" ".join(new for word in line for new in heard(word)) for line in said)
    open(name + "_hyp", "w").writelines(line + "\\n" for line in wrong)
'"""
AISHELL = (
    MANY_UTTERANCES,
    "cut -d' ' -f2- many_test_filt > aishell_ref; cut -d' ' -f2- many_10 > aishell_hyp",
)
CALLS = {
    "kaldi_py": "kaldi_py.wer(ref, hyp)",
    "werx": "werx.wer(ref, hyp)",
    "jiwer": "jiwer.process_words(ref, hyp)",
    "kaldialign": "[kaldialign.edit_distance(r.split(), h.split()) for r, h in zip(ref, hyp)]",
}


def python_calls(package: str, data: str, repeats: int, call: str = "") -> str:
    """Repeats keep the start-up and the reading of the files out of the ratio."""
    return f"""python -c '
import {package}
ref, hyp = (open("{data}" + side, encoding="utf8").read().splitlines() for side in ("_ref", "_hyp"))
for _ in range({repeats}): {call or CALLS[package]}'"""


def beside(peer: str, name: str, data: str, repeats: int, *prepare: str) -> Case:
    ours, theirs = (python_calls(package, data, repeats) for package in ("kaldi_py", peer))
    return Case(f"`kaldi_py.wer`, {name}, calls: {repeats}", ours, prepare, theirs, peer)


TO_TRN = """for f in many_test_filt many_10; do
  sed -E 's/^([^ ]+)(.*)/\\2 (\\1)/' $f | sed -n 1,10000p > $f.trn
done"""
WEIGHTS = "$CORPUS/aishell-tri/published/scoring_kaldi/penalty_0.0"
SYSTEMS = f"{WEIGHTS}/../test_filt.txt {WEIGHTS}/10.txt {WEIGHTS}/14.txt".split()

# NeMo manifests, whose hypotheses have the case and punctuation of an end-to-end system's.
MANIFESTS = """python -c '
import json
for side in ("ref", "hyp"):
    texts = [line.strip() for line in open("kjv_" + side)]
    texts = [text.capitalize() + "." for text in texts] if side == "hyp" else texts
    rows = [json.dumps({"audio_filepath": f"{n}.wav", "text": t}) for n, t in enumerate(texts)]
    for size in (6000, 60000):
        print(*rows[:size], sep="\\n", file=open(f"{side}{size}.jsonl", "w"))
'"""
JIWER_SCRIPT = """python -c '
import json, jiwer
{}
ref, hyp = (
    {{row["audio_filepath"]: normalise(row["text"]) for row in map(json.loads, open(path))}}
    for path in "{}".split()
)
print(jiwer.wer([ref[key] for key in ref], [hyp[key] for key in ref]))'"""
PLAIN = "normalise = jiwer.Compose([jiwer.ToLowerCase(), jiwer.RemovePunctuation()])"
WHISPER = """import whisper_normalizer.english as e
normalise = e.EnglishTextNormalizer(compat="whisper")"""


def manifests(size: int, options: str, normaliser: str) -> Case:
    files = f"ref{size}.jsonl hyp{size}.jsonl"
    return Case(
        f"`kaldi-py wer {options}`, {size:,} lines of JSON",
        f"kaldi-py wer {options} {files}",
        (NOISY, MANIFESTS),
        JIWER_SCRIPT.format(normaliser, files),
        "jiwer",
    )


def experiment(name: str) -> str:
    """Six systems, each with kjv's dev and test lattices."""
    return f"""mkdir {name}; ln -s $CORPUS/kjv/data {name}/data
for n in 1 2 3 4 5 6; do for set in dev test; do
  d={name}/exp/system$n/decode_$set; mkdir -p $d; ln -sfn $CORPUS/kjv/lang $d/../graph
  ln -s $CORPUS/kjv/exp/tri1/decode_$set/lat.*.gz $d
done; done"""


SCORE_EACH = """for d in scored/exp/*/decode_*; do
  kaldi-py score scored/data/${d##*_} $CORPUS/kjv/lang $d
done"""
EXPERIMENTS = (experiment("unscored"), experiment("scored"), SCORE_EACH)

HEADING = "Error rates"
CASES = [
    beside("werx", "60,000 kjv utterances", "kjv", 20, NOISY),
    beside("werx", "60,000 aishell utterances", "aishell", 20, *AISHELL),
    beside("jiwer", "60,000 kjv utterances", "kjv", 1, NOISY),
    beside("kaldialign", "60,000 kjv utterances", "kjv", 1, NOISY),
    Case(
        "`kaldi_py.wer`, one call for each of 60,000 utterances",
        python_calls("kaldi_py", "kjv", 1, "list(map(kaldi_py.wer, ref, hyp))"),
        (NOISY,),
        python_calls("werx", "kjv", 1, "list(map(werx.wer, ref, hyp))"),
        "werx",
    ),
    beside("jiwer", "one utterance of 100,000 words", "long", 1, NOISY),
    Case(
        "`kaldi-py wer`, 60,000 aishell utterances",
        "kaldi-py wer many_test_filt many_10",
        (MANY_UTTERANCES,),
        "compute-wer ark:many_test_filt ark:many_10",
    ),
    Case(
        "`kaldi-py wer --sclite`, 10,000 utterances",
        "kaldi-py wer --sclite many_test_filt.trn many_10.trn",
        (MANY_UTTERANCES, TO_TRN),
        "sctk sclite -r many_test_filt.trn trn -h many_10.trn trn -i spu_id -o sum stdout",
        "sclite",
    ),
    manifests(60_000, "--ignore-case --ignore-punctuation", PLAIN),
    manifests(6000, "--normalise whisper-english", WHISPER),
    *(
        Case(
            f"`kaldi-py results`, 12 {state} decodes",
            f"kaldi-py results {state}/exp",
            EXPERIMENTS,
            SCORE_EACH,
            "12 runs of `score`",
        )
        for state in ("unscored", "scored")
    ),
    Case(
        "`kaldi-py compare`, aishell",
        f"kaldi-py compare --ref {' '.join(SYSTEMS)}",
        peer=f"compute-wer-bootci ark:{' ark:'.join(SYSTEMS)}",
    ),
]
