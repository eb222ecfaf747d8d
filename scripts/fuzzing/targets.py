"""Which sample files are damaged, and the command lines that then read them.

FILE stands for the damaged file, and `{a|b}` for a random choice.
"""

from typing import NamedTuple

# The samples that our own tools can make from the stored ones.
PREPARE = """
lattice-copy ark:compact.txt ark,scp:compact.ark,compact.scp
lattice-copy --write-compact=false ark:compact.txt ark:frames.ark
lattice-copy --write-compact=false ark:compact.txt ark,t:frames.txt
lattice-copy ark:compact.txt ark:decode/lat.1.gz
lattice-1best ark:compact.txt ark:linear.ark
nbest-to-linear ark:linear.ark ark:ali.ark ark:words.ark ark:costs.ark ark,t:costs.txt
"""

_SCALES = "--acoustic-scale={1|1|0.1|-1} --lm-scale={1|1|1|0|12}"
_COMPACT = "--write-compact={true|false}"
_FLAG = "{true|false}"
_OUT = "{ark|ark,t}:-"
_OTHER = "ark:{FILE|compact.ark}"
_BOTH = "ark:FILE ark:FILE"
_BOUNDARIES, _LEXICON = "graph/phones/word_boundary.int", "graph/phones/align_lexicon.int"
_ALIGNING = f"""
lattice-align-words {{||--reorder=false|--test}} {_BOUNDARIES} final.mdl ark:FILE {_OUT}
lattice-align-words-lexicon {{|--output-if-empty}} {_LEXICON} final.mdl ark:FILE {_OUT}
lattice-align-phones --remove-epsilon={_FLAG} --replace-output-symbols={_FLAG} final.mdl \
    ark:FILE {_OUT}
lattice-to-phone-lattice final.mdl ark:FILE {_OUT}
lattice-arc-post --print-alignment={_FLAG} {{final.mdl|}} ark:FILE -
"""
_LATTICES = f"""{_ALIGNING}
lattice-copy {_COMPACT} {{ark|ark,p}}:FILE {_OUT}
lattice-scale {_SCALES} {_COMPACT} ark:FILE {_OUT}
lattice-add-penalty --word-ins-penalty=0.5 ark:FILE {_OUT}
lattice-best-path {_SCALES} ark:FILE {_OUT} {_OUT}
lattice-1best {_SCALES} ark:FILE {_OUT}
lattice-to-nbest --n={{1|5|100}} {{|--distinct|--random}} ark:FILE {_OUT}
lattice-prune --beam={{0.5|10|inf}} ark:FILE {_OUT}
lattice-limit-depth --max-arcs-per-frame={{1|2}} ark:FILE {_OUT}
lattice-depth ark:FILE {_OUT}
lattice-depth-per-frame ark:FILE {_OUT} {_OUT}
lattice-determinize --prune={_FLAG} --minimize={_FLAG} ark:FILE {_OUT}
lattice-determinize-pruned --minimize={_FLAG} {_COMPACT} --max-states={{-1|3}} ark:FILE {_OUT}
lattice-push ark:FILE {_OUT}
lattice-rmali ark:FILE {_OUT}
lattice-mbr-decode {_SCALES} ark:FILE {_OUT} {_OUT} {_OUT} {_OUT}
lattice-to-ctm-conf --decode-mbr={_FLAG} ark:FILE {{|ark:words.int}} -
lattice-confidence --read-compact-lattice={_FLAG} ark:FILE {_OUT}
lattice-to-post {_SCALES} ark:FILE {_OUT} {_OUT}
lattice-oracle {{|--write-lattices=ark:-}} ark:FILE ark:words.int {_OUT} {_OUT}
lattice-union ark:FILE {_OTHER} {_OUT}
lattice-combine ark:FILE {_OTHER} {_OUT}
lattice-interp ark:FILE {_OTHER} {_OUT}
lattice-copy-backoff ark:FILE {_OTHER} {_OUT}
lattice-compose {_COMPACT} ark:FILE {{lm/G.fst|ark:FILE|ark:compact.ark}} {_OUT}
lattice-lmrescore --lm-scale={{1|-1}} ark:FILE lm/G.fst {_OUT}
lattice-lmrescore-const-arpa ark:FILE lm/G.carpa {_OUT}
lattice-lmrescore-pruned --add-const-arpa lm/G.fst lm/G.carpa ark:FILE {_OUT}
nbest-to-linear ark:FILE {_OUT} {_OUT} {_OUT} {_OUT}
nbest-to-ctm ark:FILE -
nbest-to-lattice ark:FILE {_OUT}
lattice-to-fst {_SCALES} --rm-eps={_FLAG} ark:FILE {_OUT}
{{info|nbest}} FILE --words graph/words.txt
draw FILE --words graph/words.txt --format dot {{|--confusion}}
to-slf FILE - --words graph/words.txt --model final.mdl --times {{align|keep|none}}
merge FILE {{FILE|compact.ark}} {_OUT}
"""
_SCORE = "score data graph decode --min-lmwt 9 --max-lmwt 10 --word-ins-penalty 0"
_TRANSCRIBE = "transcribe graph decode --data data --lmwt 10 --format {json|ctm|srt|vtt}"
_RESCORE = "rescore decode lm/G.fst lm/lm.arpa rescored --graph graph"
_DECODES = f"""
{_SCORE} --decode-mbr {_FLAG}
{_TRANSCRIBE}
{_RESCORE}
combine data decode decode combined --graph graph --min-lmwt 9 --max-lmwt 9
"""
_TEXTS = f"""
compute-wer --mode={{all|present}} ark:data/text {{ark|ark,p}}:FILE
compute-wer-bootci --replications=20 ark:data/text ark:FILE
align-text ark:FILE ark:data/text {_OUT}
wer data/text FILE --alignments --unit {{word|char|mixed}} {{|--sclite|--nfkc|--numbers en}}
"""
_VECTORS = f"""
ali-to-phones {{|--per-frame|--write-lengths}} final.mdl ark:FILE {_OUT}
lattice-oracle ark:compact.ark ark:FILE {_OUT}
lattice-to-ctm-conf --decode-mbr={_FLAG} ark:compact.ark ark:FILE -
linear-to-nbest ark:FILE {{ark:FILE|ark:words.ark}} ark:costs.ark ark:costs.txt {_OUT}
"""
_MODELS = _ALIGNING.replace("FILE", "compact.ark").replace("{final.mdl|}", "final.mdl")
_MODELS += f"ali-to-phones final.mdl ark:ali.ark {_OUT}"
_FSTS = f"""
lattice-lmrescore ark:compact.ark FILE {_OUT}
lattice-lmrescore-pruned FILE FILE ark:compact.ark {_OUT}
lattice-compose {{|--phi-label=7|--rho-label=7}} ark:compact.ark FILE {_OUT}
fstproject --project_output={_FLAG} FILE -
"""


class Target(NamedTuple):
    """`share` weighs how often each of the `files` is picked."""

    files: str
    commands: str
    share: float = 1


ODD = "odd.txt"
TARGETS = [
    Target(ODD, _LATTICES, 12),
    Target("compact.txt compact.ark", _LATTICES, 5),
    Target("frames.txt frames.ark float64.ark linear.ark", _LATTICES, 2),
    Target("decode/lat.1.gz", _DECODES),
    Target("compact.scp", f"lattice-union {{scp|scp,p}}:FILE scp:FILE {_OUT}"),
    Target("lattice.slf", f"from-slf FILE {_OUT} --words graph/words.txt {{|--apply-scales}}", 2),
    Target("hyp.txt", _TEXTS),
    Target("hyp.trn", "wer ref.trn FILE --sclite --alignments", 0.2),
    Target("ref.trn", "wer FILE hyp.trn {|--sclite} --alignments", 0.5),
    Target("data/text data/utt2spk", _SCORE, 0.1),
    Target("data/segments frame_subsampling_factor", _TRANSCRIBE, 0.1),
    Target("calibration.json", f"{_TRANSCRIBE} --calibration FILE", 0.3),
    Target("ali.ark words.int", _VECTORS),
    Target("costs.ark costs.txt", f"linear-to-nbest ark:ali.ark ark:words.ark {_BOTH} {_OUT}", 0.5),
    Target("graph/words.txt", "lattice-best-path --word-symbol-table=FILE ark:compact.ark"),
    Target("graph/words.txt", _DECODES, 0.2),
    Target("final.mdl text.mdl", _MODELS.replace("final.mdl", "FILE"), 1.5),
    Target(_BOUNDARIES, f"lattice-align-words FILE final.mdl ark:compact.ark {_OUT}"),
    Target(_LEXICON, f"lattice-align-words-lexicon FILE final.mdl ark:compact.ark {_OUT}"),
    Target("lm/G.fst", _FSTS, 2),
    Target("lm/fsts.txt", "lattice-compose --compose-with-fst=true ark:compact.ark ark:FILE ark:-"),
    Target("lm/G.carpa", f"lattice-lmrescore-const-arpa ark:compact.ark FILE {_OUT}", 2),
    Target("lm/lm.arpa", _RESCORE, 1.5),
    Target("lm/G.fst lm/G.carpa", _RESCORE.replace("lm/lm.arpa", "FILE"), 0.2),
]
