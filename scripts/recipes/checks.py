"""What is run in each recipe. To cover a script that needs more than the usual, add it here."""

import re
from dataclasses import dataclass
from pathlib import Path

DATA, GRAPH = "data/test", "exp/tri1/graph"
DECODE, OTHER_DECODE = "exp/tri1/decode_test", "exp/tri2/decode_test"
PLACES = f"{DATA} {GRAPH} {DECODE}"
# Two LM weights exercise as much of a script as its default eleven do.
GRID = "--min-lmwt 11 --max-lmwt 12"
SCORE = f"local/score.sh {GRID} {PLACES}"
SHARED_WER = f"steps/scoring/score_kaldi_wer.sh {GRID}"


@dataclass(frozen=True)
class Check:
    """Bash, run in a copy of `egs/RECIPE` that holds the demo's data and decodes."""

    name: str
    command: str
    recipe: str = "wsj/s5"
    # A result file must match this, or two runs that scored nothing would agree.
    evidence: str = r"%WER \d|Sum/Avg *\| *[1-9]"
    # Logs are not compared, except these.
    result_logs: tuple[str, ...] = ()
    note: str = ""


SHARED_SCRIPTS = [
    Check("score_kaldi_wer.sh", f"steps/scoring/score_kaldi_wer.sh {PLACES}"),
    Check("score_kaldi_wer.sh, MBR", f"{SHARED_WER} --decode-mbr true {PLACES}"),
    Check("score_kaldi_cer.sh", f"steps/scoring/score_kaldi_cer.sh {GRID} {PLACES}"),
    Check(
        "score_kaldi_compare.sh",
        f"{SHARED_WER} {PLACES}; {SHARED_WER} {DATA} {GRAPH} {OTHER_DECODE}; "
        f"steps/scoring/score_kaldi_compare.sh {{{DECODE},{OTHER_DECODE}}}/scoring_kaldi exp/both",
        evidence="Probability of Set2",
    ),
    Check(
        "oracle_wer.sh",
        f"steps/oracle_wer.sh {PLACES}; "
        f"steps/oracle_wer.sh --beam 3 --wildcard-symbols 1:2 {PLACES}",
        evidence=r"\d% \[ \d+ / [1-9]",
    ),
    Check(
        "decode_combine.sh",
        f"steps/decode_combine.sh {PLACES} {OTHER_DECODE} exp/tri1/decode_both",
    ),
    Check("wsj's score_mbr.sh", f"local/score_mbr.sh {GRID} {PLACES}"),
    Check(
        "wsj's score_combine.sh",
        f"local/score_combine.sh {GRID} {PLACES} {OTHER_DECODE} exp/both; "
        f"local/score_combine.sh {GRID} --lat-weights 0.3:0.7 {PLACES} {OTHER_DECODE} exp/uneven",
    ),
    Check(
        "analyze_lats.sh",
        f"steps/diagnostic/analyze_lats.sh {GRAPH} {DECODE}",
        evidence="Overall, lattice depth",
        result_logs=("analyze_alignments.log", "analyze_lattice_depth_stats.log"),
    ),
]

CTM_SCRIPTS = {
    "get_ctm.sh": f"steps/get_ctm.sh {GRID} --print-silence true {PLACES}",
    "get_ctm_fast.sh": f"steps/get_ctm_fast.sh --wip 0.5 --frame-shift 0.03 {PLACES} exp/ctm",
    "get_ctm_conf.sh": f"steps/conf/get_ctm_conf.sh {GRID} {PLACES}",
}
# Without word boundaries, each of them turns to the lexicon.
SHARED_SCRIPTS += [
    Check(name + variant, first + command, evidence=r" \d+\.\d+ \d+\.\d+ \w")
    for name, command in CTM_SCRIPTS.items()
    for variant, first in [("", ""), (", lexicon", f"rm {GRAPH}/phones/word_boundary.int; ")]
]

ACRONYMS = "mkdir -p data/local/dict{,_nosp}; touch data/local/dict{,_nosp}/acronyms.map"
NAME_ROOMS = "sed -E 's/^test[0-9-]+/&_near_room1_far_room1/'"
ROOMS = f"""mkdir data/real; for f in text utt2spk; do {NAME_ROOMS} {DATA}/$f > data/real/$f; done
for f in {DECODE}/lat.*.gz; do
  gunzip -c $f | lattice-copy ark:- ark,t:- | {NAME_ROOMS} | gzip > renamed; mv renamed $f
done"""
# What to run in the recipes where SCORE will not do, by a pattern for the recipe's name.
COMMANDS = {
    "aidatatang_200zh/s5": f"bash {SCORE}",
    "(ami|icsi)/.*": f"ln -s . data/ihm; {SCORE.replace('data/', 'data/ihm/')}",
    "chime1/s5": f"local/score.sh {PLACES}",
    "(fisher_swbd|multi_en)/s5|swbd/s5c": f"{ACRONYMS}; {SCORE}",
    "reverb/s5": f"{ROOMS}; {SCORE.replace(DATA, 'data/real')}",
    "vystadial_(cz|en)/s5": f"local/score.sh --min-lmw 11 --max-lmw 12 {PLACES}",
}

# Branches of the recipes' own scripts that their usual call does not take.
AS_EVAL2000 = "cp -r data/test data/eval2000; sed -i -E '{}' data/eval2000/{{stm,reco2*}}".format(
    r"s/^test(0. A)/sw_\1/; s/^test(1. A)/en_\1/; s/ test(0. A)$/ sw_\1/; s/ test(1. A)$/ en_\1/"
)
SHARED_SCRIPTS += [
    Check(
        "swbd's score_sclite.sh, with subsets",
        f"{ACRONYMS}; {AS_EVAL2000}; {SCORE.replace(DATA, 'data/eval2000')}",
        "swbd/s5c",
    ),
    Check(
        "babel's score_stm.sh, by characters",
        f"{SCORE}; local/score_stm.sh --cer 1 {GRID} {PLACES}",
        "babel/s5d",
        evidence="# Chr",
    ),
]

# These cannot finish without their own corpus's keys, phones or alphabet.
HYPOTHESES_ONLY = {"chime1/s5", "farsdat/s5", "mgb2_arabic/s5", "timit/s5"}
HYPOTHESIS = r"(?m)^test00\S* [A\d]+ \d"


def _recipe_check(recipe: str) -> Check:
    special = (command for pattern, command in COMMANDS.items() if re.fullmatch(pattern, recipe))
    command = next(special, SCORE)
    if recipe in HYPOTHESES_ONLY:
        return Check(recipe, f"{command} || true", recipe, HYPOTHESIS, note=", up to scoring")
    return Check(recipe, command, recipe)


def all_checks(source: Path) -> list[Check]:
    scripts = sorted(source.glob("egs/*/s5*/local/score.sh"))
    recipes = [script.parent.parent.relative_to(source / "egs").as_posix() for script in scripts]
    return SHARED_SCRIPTS + [_recipe_check(recipe) for recipe in recipes]
