"""The scoring grid against Kaldi's script, and the three text tools."""

from cases import DECODES, Case

KJV = ("$CORPUS/kjv/data/dev", "$CORPUS/kjv/lang")
AISHELL = ("$CORPUS/aishell-tri/data", "$CORPUS/aishell-tri/graph")
STEPS = "ln -sfn $KALDI_SOURCE/egs/wsj/s5/steps steps; ln -sfn $KALDI_SOURCE/egs/wsj/s5/utils utils"
KALDI_SCRIPT = "PATH=$PWD/utils:$PATH steps/scoring/score_kaldi_wer.sh"
OUR_SCRIPT = "$ROOT/scripts/score.sh"

KJV_AS_TEXT = f"""mkdir kjv_text; for n in 1 2 3 4; do
  lattice-copy "ark:gunzip -c {DECODES["kjv"]}/lat.$n.gz|" "ark,t:|gzip > kjv_text/lat.$n.gz"
done"""
KJV_TEN_TIMES = f"""mkdir kjv_ten; for n in 1 2 3 4 5 6 7 8 9 10; do
  for f in text utt2spk; do sed "s/^/c$n-/" {KJV[0]}/$f >> kjv_ten/$f; done
  gunzip -c {DECODES["kjv"]}/lat.*.gz | sed -E "s/dev[0-9]{{2}}-[0-9]{{4}} /c$n-&/g" |
    gzip > kjv_ten/lat.$n.gz
done"""
MANY_UTTERANCES = """for n in $(seq 60); do
  for f in test_filt penalty_0.0/10; do
    sed "s/^/c$n-/" $CORPUS/aishell-tri/published/scoring_kaldi/$f.txt >> many_${f##*/}
  done
done"""
MANY_VERSES = f"""lattice-best-path --acoustic-scale=0.06 --word-symbol-table={KJV[1]}/words.txt \\
  "ark:gunzip -c {DECODES["kjv"]}/lat.*.gz|" ark:/dev/null 2>&1 | grep ^dev > heard
for n in $(seq 100); do
  sed "s/^/c$n-/" {KJV[0]}/text >> verses_ref; sed "s/^/c$n-/" heard >> verses_hyp
done"""
TEXTS = {
    "aishell": ("ark:many_test_filt ark:many_10", MANY_UTTERANCES),
    "kjv": ("ark:verses_ref ark:verses_hyp", MANY_VERSES),
}
TEXT_TOOLS = {"compute-wer": "", "align-text": "ark:/dev/null", "compute-wer-bootci": ""}


def scoring(script: str, data: str, graph: str, lattices: str) -> str:
    """Each run gets a new directory, as after a decode."""
    return f"d=scored_$$; mkdir $d; ln -s {lattices}/lat.*.gz $d; {script} {data} {graph} $d"


def grid(name: str, data: str, graph: str, lattices: str, *prepare: str) -> Case:
    ours, theirs = (scoring(script, data, graph, lattices) for script in (OUR_SCRIPT, KALDI_SCRIPT))
    return Case(f"`score.sh`, {name}", ours, (STEPS, *prepare), theirs)


HEADING = "Scoring"
CASES = [
    grid("kjv", *KJV, DECODES["kjv"]),
    *(
        grid(name, f"{decode}/../data", f"{decode}/../graph", decode)
        for name, decode in DECODES.items()
        if name != "kjv"
    ),
    Case(
        "`score_cer.sh`, aishell",
        scoring("$ROOT/scripts/score_cer.sh", *AISHELL, DECODES["aishell"]),
        (STEPS,),
        scoring(KALDI_SCRIPT.replace("_wer", "_cer"), *AISHELL, DECODES["aishell"]),
    ),
    grid("kjv as gzipped text", *KJV, "$PWD/kjv_text", KJV_AS_TEXT),
    Case(
        "`score.sh`, ten times kjv",
        scoring(OUR_SCRIPT, "kjv_ten", KJV[1], "$PWD/kjv_ten"),
        (KJV_TEN_TIMES,),
        scoring(OUR_SCRIPT, *KJV, DECODES["kjv"]),
        "ours on one copy",
    ),
    *(
        Case(f"{tool}, 60,000 {name} utterances", f"{tool} {pair} {output}", (prepare,))
        for tool, output in TEXT_TOOLS.items()
        for name, (pair, prepare) in TEXTS.items()
    ),
]
