"""Scoring against an STM: in one pass, through the recipes' own scripts, and from CTM files."""

from cases import DECODES, Case

KJV, SCTK, PEER = "$CORPUS/kjv", "/usr/lib/sctk/bin", "Kaldi with SCTK"


def recipe(name: str) -> str:
    """A step that lays out a Kaldi recipe with kjv for its data, and each side's KALDI_ROOT."""
    return f"""r=nist/{name}; mkdir -p $r/{{exp,data/local/dict_nosp}} nist/{{ours,real}}/tools/sctk
for d in utils local; do ln -s $KALDI_SOURCE/egs/{name}/$d $r; done
ln -s {KJV}/exp/tri1/final.mdl $r/exp; touch $r/data/local/dict_nosp/acronyms.map
ln -sfn $PWD/bin nist/ours/tools/sctk/bin; ln -sfn {SCTK} nist/real/tools/sctk/bin"""


def scoring(name: str, side: str, script: str, data: str = "", lattices: str = "") -> str:
    """Each run gets a new directory, as after a decode."""
    return f"""export KALDI_ROOT=$PWD/nist/{side}; cd nist/{name}; PATH=$PWD/utils:$PATH
d=exp/decode_$$; mkdir $d; ln -s {lattices or DECODES["kjv"]}/lat.*.gz $d; echo 4 > $d/num_jobs
{script} {data or f"{KJV}/data/dev_nist"} {KJV}/lang $d"""


SWBD, TEDLIUM = "swbd/s5c", "tedlium/s5_r3"
OURS, THEIRS = "$ROOT/scripts/score_sclite.sh", "local/score_sclite.sh"
# Kaldi takes four seconds for a cell of MBR, so these grids are cut down.
TEN_COPIES = f"""mkdir nist_ten; cd nist_ten; data={KJV}/data/dev_nist; cp $data/glm .
for n in 0 1 2 3 4 5 6 7 8 9; do
  for f in stm segments reco2file_and_channel; do sed -E "s/dev[0-9]/c$n&/g" $data/$f >> $f; done
  for m in 1 2 3 4; do
    gunzip -c {DECODES["kjv"]}/lat.$m.gz | sed -E "s/dev[0-9]{{2}}-[0-9]{{4}} /c$n&/g"
  done | gzip -1 > lat.$((n + 1)).gz
done"""
TEN = "$OLDPWD/nist_ten"
FILES = f"""mkdir nist_files; cd nist_files; ln -s {DECODES["kjv"]}/lat.*.gz .
cp {KJV}/data/dev_nist/{{stm,glm}} .
kaldi-py score --nist --decode-mbr true --min-lmwt 12 --max-lmwt 12 --word-ins-penalty 0 \\
  --model {KJV}/exp/tri1/final.mdl {KJV}/data/dev_nist {KJV}/lang .
cp score_12_0/dev_nist.ctm ctm
for side in ref hyp; do
  awk -v side=$side '{{ key = $1; $1 = ""; if (side == "hyp") gsub(/ AND /, " IN A ")
    for (n = 0; n < 10; n++) print $0, "(" key n ")" }}' {KJV}/data/dev/text > $side.trn
done"""
HUBSCR = "hubscr.pl -V -l english -h hub5 -g glm -r stm ctm"
ESPNET = "sclite -r ref.trn trn -h hyp.trn trn -i rm -o all stdout"


def on_files(name: str, ours: str, theirs: str) -> Case:
    peer = f"cd nist_files; PATH={SCTK}:$PATH {theirs}"
    return Case(name, f"cd nist_files; {ours}", (FILES,), peer, "SCTK")


HEADING = "NIST scoring"
CASES = [
    Case(
        "`score_sclite.sh`, kjv, 33 cells, beside swbd's",
        scoring(SWBD, "ours", OURS),
        (recipe(SWBD),),
        scoring(SWBD, "real", f"{THEIRS} --min-lmwt 7"),
        PEER,
    ),
    Case(
        "`score_sclite.sh` by MBR, kjv, 33 cells, beside tedlium's",
        scoring(TEDLIUM, "ours", f"{OURS} --decode-mbr true --beam 7"),
        (recipe(TEDLIUM),),
        scoring(TEDLIUM, "real", THEIRS),
        PEER,
    ),
    Case(
        "tedlium's `score_sclite.sh` unchanged, kjv, 33 cells",
        scoring(TEDLIUM, "ours", THEIRS),
        (recipe(TEDLIUM),),
        scoring(TEDLIUM, "real", THEIRS),
        PEER,
    ),
    Case(
        "`score_sclite.sh`, ten times kjv",
        scoring(SWBD, "ours", OURS, TEN, TEN).replace("echo 4", "echo 10"),
        (recipe(SWBD), TEN_COPIES),
        scoring(SWBD, "ours", OURS),
        "ours on one copy",
    ),
    on_files("`hubscr.pl`, kjv", HUBSCR, HUBSCR),
    on_files("`wer --glm`, kjv's STM and CTM", "kaldi-py wer --glm glm stm ctm", HUBSCR),
    on_files("`sclite` as ESPnet calls it, 6,000 utterances", ESPNET, ESPNET),
]
