"""References and hypotheses as text."""

from fuzzing.targets import OUT, Target

_TEXTS = f"""
compute-wer --mode={{all|present}} ark:data/text {{ark|ark,p}}:FILE
compute-wer-bootci --replications=20 ark:data/text ark:FILE
align-text ark:FILE ark:data/text {OUT}
wer data/text FILE --alignments --unit {{word|char|mixed}} {{|--sclite|--nfkc|--numbers en}}
"""

TARGETS = [
    Target("hyp.txt", _TEXTS),
    Target("hyp.trn", "wer ref.trn FILE --sclite --alignments", 0.2),
    Target("ref.trn", "wer FILE hyp.trn {|--sclite} --alignments", 0.5),
]
