"""Seeded STM, CTM, GLM and trn files that are full of ties, marks and words at boundaries."""

import re
from pathlib import Path

SCTK = Path("/usr/lib/sctk/bin")
HAS_SCTK = (SCTK / "sclite").exists()

WORDS = ["a", "b", "ab", "abc", "bc", "c", "The", "it's", "a-b", "uh"]
CHINESE = ["中", "中文", "文", "文ab", "ab", "a-中", "好", "(嗯)", "(中文)", "b"]
MARKED = ["(a)", "(uh)", "a-", "-c", "(ab-)", "(-c)", "b*", "a;tag", r"a\;b", "(a b)", "@"]
RULES = [
    "UH => %HESITATION / [ ] __ [ ]",
    "[IT'S] => [{IT'S / IT IS / IT HAS}] / [ ] __ [ ]",
    "[ABC] => [{AB C / A BC / @}] / [ ] __ [ ] ;; three ways",
    "[A B] => [AB] / [ ] __ [ ]",
    "BC => B C / [ ] __",
    '" THE " => " (THE) "',
    "c => b / [b ] _ [ ]",
    "B => C / [A] __",
    ';; INPUT_DEPENDENT_APPLICATION = "ctm"\n[C] => [{C / B}] / [ ] __ [ ]\n'
    ';; INPUT_DEPENDENT_APPLICATION = "ref|hyp"',
]
LABELS = """\
;; CATEGORY "0" "" ""
;; LABEL "O" "Overall" "All of it"
;; CATEGORY "1" "A rather long category" "x"
;; LABEL "F" "Female//speakers" "Women"
;; LABEL "M" "Male" "Men, whose description is long enough to widen the whole table"
"""


def random_sentence(rng, words=WORDS, marked=MARKED, depth=0):
    parts = []
    if depth and words is CHINESE:
        # sclite never returns from cutting an optional word among alternatives into characters.
        return " ".join(
            rng.choices([w for w in words if "(" not in w] + ["@"], k=rng.randint(1, 2))
        )
    for _ in range(rng.randint(1, 2) if depth else rng.choice([0, 1, 2, 4, 7, 12])):
        chance = rng.random()
        if chance < 0.15 and depth < 2:
            count = rng.randint(2, 3)
            branches = [random_sentence(rng, words, marked, depth + 1) for _ in range(count)]
            parts.append(f"{{ {' / '.join(branches)} }}")
        else:
            parts.append(rng.choice(marked if chance > 0.8 and marked else words))
    return " ".join(parts)


def random_trn(rng, count=30, words=WORDS):
    marked = [word for word in MARKED if " " not in word]
    lines = (f"{random_sentence(rng, words, marked)} (S{n % 4}-{n})\n" for n in range(count))
    return "".join(lines)


def random_glm(rng):
    rules = rng.sample(RULES, rng.randint(3, len(RULES)))
    return f";; rules\n* case_sensitive = '{rng.choice('FFT')}'\n" + "\n".join(rules) + "\n"


def random_stm_and_ctm(rng, words=WORDS, confidences=True, shuffled=False):
    """Times are multiples of 0.1, so many a word's midpoint is a segment's end."""
    stm, ctm, labelled = [], [], rng.random() < 0.7
    heard = [*words, "(uh)", "a-", "-c"]
    for track in ("rec1 A", "rec1 B", "rec2 A"):
        time = 0
        for _ in range(rng.randint(1, 8)):
            start = time + rng.choice([-2, 0, 0, 5]) if time else 0
            time = start + rng.randint(3, 25)
            speaker = rng.choice(["Ann", "bob", "a_long_name_for_a_speaker", track[:4]])
            label = f"<O,{rng.choice('FM')}> " if labelled else ""
            text = random_sentence(rng, words)
            text = "IGNORE_TIME_SEGMENT_IN_SCORING" if rng.random() < 0.1 else text
            stm.append(f"{track} {speaker} {start / 10} {time / 10:.2f} {label}{text}\n")
        start = 0
        while start < time + 3 and (track != "rec1 B" or len(stm) % 5):
            duration = rng.choice([1, 2, 2, 4])
            confidence = f" {rng.choice([0, 0.25, 0.5, 0.87, 1]):.2f}" if confidences else ""
            ctm.append(f"{track} {start / 10} {duration / 10} {rng.choice(heard)}{confidence}\n")
            start += duration + rng.choice([0, 0, 0, 3])
    if shuffled:
        rng.shuffle(stm)
        rng.shuffle(ctm)
    return LABELS * labelled + "".join(stm), "".join(ctm)


def without_dates(report):
    return re.sub(rb"\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}", b"DATE", report)
