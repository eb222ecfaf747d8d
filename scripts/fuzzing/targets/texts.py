"""References and hypotheses as text."""

from fuzzing.targets import OUT, Target

_TEXTS = f"""
compute-wer --mode={{all|present}} ark:data/text {{ark|ark,p}}:FILE
compute-wer-bootci --replications=20 ark:data/text ark:FILE
align-text ark:FILE ark:data/text {OUT}
wer data/text FILE --alignments --unit {{word|char|mixed}} {{|--sclite|--nfkc|--numbers en}}
"""

_NORMALISED = """
wer data/text FILE {--normalise whisper-english|--normalise whisper-basic|--numbers en|--numbers zh}
wer FILE data/text --unit {word|char|mixed} {--join-pieces|--ignore-marks|--ignore-punctuation}
compare --ref FILE hyp.txt FILE --mode all --json {|--simplified|--language tr}
"""


def _formats(names: str) -> str:
    return " ".join(f"formats/{name}" for name in names.split())


TARGETS = [
    Target(_formats("both.jsonl both.csv both.tsv recogs.txt"), "wer {|hyp.txt} FILE --json", 0.2),
    Target(_formats("words.json hyp.mlf hyp.match"), "wer hyp.txt FILE {|--alignments}", 0.2),
    Target(
        _formats("hyp.srt hyp.vtt whisper.json whisper.txt"), "wer formats/whisper.json FILE", 0.2
    ),
    Target(_formats("written.txt"), _NORMALISED, 0.3),
    Target(_formats("table.csv"), "wer data/text hyp.txt {--replace|--replace-letters} FILE", 0.1),
    Target("hyp.txt", _TEXTS),
    Target("hyp.trn", "wer ref.trn FILE --sclite --alignments", 0.2),
    Target("ref.trn", "wer FILE hyp.trn {|--sclite} --alignments", 0.5),
]
