"""Keyword search, its measures, and boosting."""

from cases import DECODES, Case
from cases.scoring import STEPS

K, DECODE = "$CORPUS/kjv", DECODES["kjv"]
KEYWORDS = f"{K}/data/dev_nist/keywords.txt"
SEARCH = f"kaldi-py search {K}/lang {DECODE} --lmwt 16 --format kaldi"
BOOST = f"kaldi-py boost --graph {K}/lang {DECODE}"
# Kaldi's keywords are FSTs, and its utterances numbers. No lattice has #0.
FOR_KALDI = f"""mkdir kws; awk '{{print $1, NR}}' {K}/data/dev/text > kws/utter_id
utils/sym2int.pl --map-oov '#0' -f 2- {K}/lang/words.txt {KEYWORDS} |
  transcripts-to-fsts ark:- ark:kws/keywords.fsts"""
# Runs of one to three words of the references, in an order that has nothing to do with them.
PHRASES = f"""awk '{{for (i = 2; i <= NF; i++) {{p = ""
  for (j = i; j < i + 3 && j <= NF; j++) print p = p " " $j}}}}' {K}/data/dev/text |
  sort -u | shuf --random-source={DECODE}/lat.1.gz > phrases
for n in 10 500 10000; do head -$n phrases > phrases$n; done"""
TERMS = f"""{SEARCH} phrases10000 | awk '!($2 in id) {{id[$2] = ++n}}
  {{print $1, id[$2], $3, $4, exp(-$5)}}' > hits
awk '$5 > 0.5 && NR % 5 || !(NR % 97)' hits > said"""

HEADING = "Keywords"
CASES = [
    Case(
        "`kaldi-py search`, kjv, 500 keywords",
        f"{SEARCH} {KEYWORDS}",
        (STEPS, FOR_KALDI),
        f"PATH=$PWD/utils:$PATH; steps/make_index.sh --acwt 0.0625 kws {K}/lang {DECODE} kws/out;"
        " steps/search_index.sh kws kws/out",
    ),
    Case(
        "`kaldi-py search`, kjv, 10,000 keywords",
        f"{SEARCH} phrases10000",
        (PHRASES,),
        f"{SEARCH} phrases500",
        "ours, 500",
    ),
    Case(
        "`kaldi-py boost`, kjv, 10,000 phrases",
        f"{BOOST} phrases10000 boosted",
        (PHRASES,),
        f"{BOOST} phrases10 boosted",
        "ours, 10",
    ),
    Case(
        "compute-atwv, the hits of 10,000 keywords",
        "compute-atwv 4000 ark:said ark:hits alignment.csv",
        (PHRASES, TERMS),
    ),
]
