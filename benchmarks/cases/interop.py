"""FSTs, SLF, frame arrays and pictures, beside what Kaldi's scripts run for the same result."""

from cases import DECODES, Case, unpack

UTILS = "$KALDI_SOURCE/egs/wsj/s5/utils"
GRAPH = "$CORPUS/kjv/lang"
MODEL = "$CORPUS/kjv/exp/tri1/final.mdl"
FIRST_JOB = f"{DECODES['kjv']}/lat.1.gz"
SCALED = f"--acoustic-scale=0.1 'ark:gunzip -c '{FIRST_JOB}'|'"
PDF_POSTERIORS = f"lattice-to-post {SCALED} ark:- | post-to-pdf-post {MODEL} ark:- ark:-"
BEST_PDFS = f"lattice-best-path {SCALED} ark:/dev/null ark:- | ali-to-pdf {MODEL} ark:- ark:pdfs"
ALIGNED = (
    f"gunzip -c {FIRST_JOB} |"
    f" lattice-align-words {GRAPH}/phones/word_boundary.int {MODEL} ark:- ark,t:-"
)
CONVERT = f"{UTILS}/int2sym.pl -f 3 {GRAPH}/words.txt | {UTILS}/convert_slf.pl -"
LAST_KEY = (
    f"gunzip -c {FIRST_JOB} | lattice-depth ark:- ark,t:- | tail -1 | cut -d' ' -f1 > last_key"
)

HEADING = "Other formats"
CASES = [
    *(
        Case(
            f"lattice-to-fst, {name}",
            f"lattice-to-fst ark:{name}.ark ark:/dev/null",
            (unpack(name),),
        )
        for name in ("kjv", "imda", "vctk")
    ),
    Case(
        "`kaldi-py to-slf`, one kjv job",
        f"kaldi-py to-slf {FIRST_JOB} our_slf --words {GRAPH}/words.txt",
        peer=f"{ALIGNED} | {CONVERT} slf",
        peer_name="Kaldi's convert_slf.pl",
    ),
    Case(
        "`kaldi-py from-slf`, one kjv job",
        f"kaldi-py from-slf job.slf ark:/dev/null --words {GRAPH}/words.txt",
        (f"{ALIGNED} | tee job.txt | {CONVERT} > job.slf",),
        "lattice-copy ark:job.txt ark:/dev/null",
        "Kaldi reading its own text form",
    ),
    Case(
        "`kaldi-py frames`, one kjv job",
        f"kaldi-py frames {FIRST_JOB} ark:/dev/null --model {MODEL}",
        peer=f"{BEST_PDFS}; {PDF_POSTERIORS} | get-post-on-ali ark:- ark,s,cs:pdfs ark:/dev/null",
    ),
    Case(
        "`kaldi-py frames --posteriors --unit phone`, one kjv job",
        f"kaldi-py frames {FIRST_JOB} ark:/dev/null --model {MODEL} --posteriors --unit phone",
        peer=f"lattice-to-post {SCALED} ark:- | post-to-phone-post {MODEL} ark:- ark:- |"
        " post-to-feats --post-dim=167 ark:- ark:/dev/null",
    ),
    Case(
        "`kaldi-py draw`, the last lattice of a kjv job",
        f"kaldi-py draw {FIRST_JOB} $(cat last_key) --words {GRAPH}/words.txt",
        (LAST_KEY,),
        # Graphviz takes over a minute on the whole lattice, and `draw` prunes it too.
        f"gunzip -c {FIRST_JOB} | lattice-prune --acoustic-scale=0.1 --beam=3 ark:- ark:- |"
        ' lattice-to-fst ark:- "scp,p:echo $(cat last_key) last.fst|";'
        f" fstdraw --portrait=true --osymbols={GRAPH}/words.txt last.fst | dot -Tsvg",
        "Kaldi's show_lattice.sh, pruned",
    ),
]
