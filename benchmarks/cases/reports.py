"""`kaldi-py report` with its page, beside the tools that give the nearest figures."""

from cases import DECODES, Case
from cases.scoring import KJV

VCTK = f"{DECODES['vctk']}/.."
VCTK_REPORT = f"kaldi-py report --html report.html {VCTK}/data {VCTK}/graph {DECODES['vctk']}"
KJV_REPORT = f"kaldi-py report --html report.html {' '.join(KJV)} {DECODES['kjv']}"


def integer_references(name: str, data: str, graph: str) -> str:
    to_ids = "NR == FNR { id[$1] = $2; next } { for (n = 2; n <= NF; n++) $n = id[$n] + 0 } 1"
    return f"awk '{to_ids}' {graph}/words.txt {data}/text > {name}.int"


def lattice_figures(name: str) -> str:
    """Only a part of the report: no grid, no n-best lists and no diagnosis."""
    lattices = f'"ark:gunzip -c {DECODES[name]}/lat.*.gz|"'
    return f"""lattice-oracle {lattices} ark:{name}.int ark:/dev/null
lattice-depth {lattices}
lattice-to-ctm-conf --decode-mbr=false --inv-acoustic-scale=17 {lattices} /dev/null"""


def beside_kaldi(name: str, command: str, data: str, graph: str) -> Case:
    prepare = (integer_references(name, data, graph),)
    peer_name = "Kaldi's oracle, depth and confidences"
    return Case(f"`kaldi-py report`, {name}", command, prepare, lattice_figures(name), peer_name)


# The 8,778 vctk references, and as hypotheses the same with some words lost or changed.
TEXTS = f"""cp {VCTK}/data/text ref.txt
awk '{{ for (n = 2; n <= NF; n++) if ((NR + n) % 9 == 0) $n = NR % 3 ? $(n - 1) : "" }} 1' \\
  ref.txt > hyp.txt"""
JIWER = """python -c 'import jiwer
sides = ([line.partition(" ")[2] for line in open(name)] for name in ("ref.txt", "hyp.txt"))
output = jiwer.process_words(*sides)
print(jiwer.visualize_alignment(output), jiwer.visualize_error_counts(output))'"""

HEADING = "Reports"
CASES = [
    beside_kaldi("kjv", KJV_REPORT, *KJV),
    beside_kaldi("vctk", VCTK_REPORT, f"{VCTK}/data", f"{VCTK}/graph"),
    Case(
        "`kaldi-py report` of text files, vctk",
        "kaldi-py report ref.txt hyp.txt",
        (TEXTS,),
        JIWER,
        "jiwer's alignments and error counts",
    ),
]
