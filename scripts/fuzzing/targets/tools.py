"""Lattices, tables and models, through the tools."""

from fuzzing.targets import FLAG, ODD, OUT, Target

_SCALES = "--acoustic-scale={1|1|0.1|-1} --lm-scale={1|1|1|0|12}"
_COMPACT = "--write-compact={true|false}"
_OTHER = "ark:{FILE|compact.ark}"
_BOTH = "ark:FILE ark:FILE"
_BOUNDARIES, _LEXICON = "graph/phones/word_boundary.int", "graph/phones/align_lexicon.int"
_ALIGNING = f"""
lattice-align-words {{||--reorder=false|--test}} {_BOUNDARIES} final.mdl ark:FILE {OUT}
lattice-align-words-lexicon {{|--output-if-empty}} {_LEXICON} final.mdl ark:FILE {OUT}
lattice-align-phones --remove-epsilon={FLAG} --replace-output-symbols={FLAG} final.mdl \
    ark:FILE {OUT}
lattice-to-phone-lattice final.mdl ark:FILE {OUT}
nbest-to-prons --print-lengths-per-phone={FLAG} final.mdl ark:FILE -
lattice-arc-post --print-alignment={FLAG} {{final.mdl|}} ark:FILE -
"""
_LATTICES = f"""{_ALIGNING}
lattice-copy {_COMPACT} {{ark|ark,p}}:FILE {OUT}
lattice-scale {_SCALES} {_COMPACT} ark:FILE {OUT}
lattice-add-penalty --word-ins-penalty=0.5 ark:FILE {OUT}
lattice-best-path {_SCALES} ark:FILE {OUT} {OUT}
lattice-1best {_SCALES} ark:FILE {OUT}
lattice-to-nbest --n={{1|5|100}} {{|--distinct|--random}} ark:FILE {OUT}
lattice-prune --beam={{0.5|10|inf}} ark:FILE {OUT}
lattice-limit-depth --max-arcs-per-frame={{1|2}} ark:FILE {OUT}
lattice-depth ark:FILE {OUT}
lattice-depth-per-frame ark:FILE {OUT} {OUT}
lattice-determinize --prune={FLAG} --minimize={FLAG} ark:FILE {OUT}
lattice-determinize-pruned --minimize={FLAG} {_COMPACT} --max-states={{-1|3}} ark:FILE {OUT}
lattice-push ark:FILE {OUT}
lattice-minimize --push-strings={FLAG} --push-weights={FLAG} ark:FILE {OUT}
lattice-project --project-output={FLAG} ark:FILE {OUT}
lattice-reverse ark:FILE {OUT}
lattice-equivalent ark:FILE {_OTHER}
lattice-rmali ark:FILE {OUT}
lattice-mbr-decode {_SCALES} ark:FILE {OUT} {OUT} {OUT} {OUT}
lattice-to-ctm-conf --decode-mbr={FLAG} ark:FILE {{|ark:words.int}} -
lattice-confidence --read-compact-lattice={FLAG} ark:FILE {OUT}
lattice-to-post {_SCALES} ark:FILE {OUT} {OUT}
lattice-oracle {{|--write-lattices=ark:-}} ark:FILE ark:words.int {OUT} {OUT}
lattice-union ark:FILE {_OTHER} {OUT}
lattice-combine ark:FILE {_OTHER} {OUT}
lattice-interp ark:FILE {_OTHER} {OUT}
lattice-copy-backoff ark:FILE {_OTHER} {OUT}
lattice-compose {_COMPACT} ark:FILE {{lm/G.fst|ark:FILE|ark:compact.ark}} {OUT}
lattice-lmrescore --lm-scale={{1|-1}} ark:FILE lm/G.fst {OUT}
lattice-lmrescore-const-arpa ark:FILE lm/G.carpa {OUT}
lattice-lmrescore-pruned --add-const-arpa lm/G.fst lm/G.carpa ark:FILE {OUT}
nbest-to-linear ark:FILE {OUT} {OUT} {OUT} {OUT}
nbest-to-ctm ark:FILE -
nbest-to-lattice ark:FILE {OUT}
lattice-to-fst {_SCALES} --rm-eps={FLAG} ark:FILE {OUT}
{{info|nbest}} FILE --words graph/words.txt
draw FILE --words graph/words.txt --format dot {{|--confusion}}
to-slf FILE - --words graph/words.txt --model final.mdl --times {{align|keep|none}}
merge FILE {{FILE|compact.ark}} {OUT}
"""
_VECTORS = f"""
ali-to-phones {{|--per-frame|--write-lengths}} final.mdl ark:FILE {OUT}
lattice-oracle ark:compact.ark ark:FILE {OUT}
lattice-to-ctm-conf --decode-mbr={FLAG} ark:compact.ark ark:FILE -
linear-to-nbest ark:FILE {{ark:FILE|ark:words.ark}} ark:costs.ark ark:costs.txt {OUT}
"""
_MODELS = _ALIGNING.replace("FILE", "compact.ark").replace("{final.mdl|}", "final.mdl")
_MODELS += "nbest-to-prons final.mdl ark:linear.ark -\n"
_MODELS += f"ali-to-phones final.mdl ark:ali.ark {OUT}"
_FSTS = f"""
lattice-lmrescore ark:compact.ark FILE {OUT}
lattice-lmrescore-pruned FILE FILE ark:compact.ark {OUT}
lattice-compose {{|--phi-label=7|--rho-label=7}} ark:compact.ark FILE {OUT}
fstproject --project_output={FLAG} FILE -
"""


TARGETS = [
    Target(ODD, _LATTICES, 12),
    Target("compact.txt compact.ark", _LATTICES, 5),
    Target("frames.txt frames.ark float64.ark linear.ark", _LATTICES, 2),
    Target("compact.scp", f"lattice-union {{scp|scp,p}}:FILE scp:FILE {OUT}"),
    Target("lattice.slf", f"from-slf FILE {OUT} --words graph/words.txt {{|--apply-scales}}", 2),
    Target("ali.ark words.int", _VECTORS),
    Target("costs.ark costs.txt", f"linear-to-nbest ark:ali.ark ark:words.ark {_BOTH} {OUT}", 0.5),
    Target("graph/words.txt", "lattice-best-path --word-symbol-table=FILE ark:compact.ark"),
    Target("final.mdl text.mdl", _MODELS.replace("final.mdl", "FILE"), 1.5),
    Target(_BOUNDARIES, f"lattice-align-words FILE final.mdl ark:compact.ark {OUT}"),
    Target(_LEXICON, f"lattice-align-words-lexicon FILE final.mdl ark:compact.ark {OUT}"),
    Target("lm/G.fst", _FSTS, 2),
    Target("lm/fsts.txt", "lattice-compose --compose-with-fst=true ark:compact.ark ark:FILE ark:-"),
    Target("lm/G.carpa", f"lattice-lmrescore-const-arpa ark:compact.ark FILE {OUT}", 2),
]
