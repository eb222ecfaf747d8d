"""N-best, pruning, depth and the oracle, and Kaldi's own scoring scripts on our tools."""

from cases import DECODES, Case, unpack
from cases.scoring import AISHELL, KJV, STEPS, scoring

SETS = ("kjv", "imda", "vctk")
# To keep the run short, these take only a decode on which our lead is small.
SETS_OF = {
    "lattice-1best": ["vctk"],
    "lattice-prune": ["vctk"],
    "lattice-limit-depth": ["imda"],
    "lattice-depth": ["vctk"],
    "lattice-depth-per-frame": ["vctk"],
    "nbest-to-linear": ["imda"],
    "linear-to-nbest": ["imda"],
    "nbest-to-lattice": ["kjv"],
}
LATTICE_TOOLS = {
    "lattice-1best": "--acoustic-scale=0.1 ark:{0}.ark ark:/dev/null",
    "lattice-to-nbest --n=100": "--acoustic-scale=0.1 ark:{0}.ark ark:/dev/null",
    "lattice-prune": "--acoustic-scale=0.1 --beam=4 ark:{0}.ark ark:/dev/null",
    "lattice-limit-depth": "--acoustic-scale=0.1 --max-arcs-per-frame=50 ark:{0}.ark ark:/dev/null",
    "lattice-oracle": "ark:{0}.ark ark:{0}.ref ark:/dev/null",
    "lattice-depth": "ark:{0}.ark ark:/dev/null",
    "lattice-depth-per-frame": "ark:{0}.ark ark,t:/dev/null",
}
NBEST_TOOLS = {
    "nbest-to-linear": "ark:{0}.nbest" + " ark:/dev/null" * 4,
    "linear-to-nbest": "ark:{0}.ali ark:{0}.words ark:{0}.graph ark:{0}.acoustic ark:/dev/null",
    "nbest-to-lattice": "ark:{0}.nbest ark:/dev/null",
}
RECIPE_SCRIPTS = {
    "steps/score_kaldi.sh": "steps/score_kaldi.sh",
    "librispeech's local/score.sh": "$KALDI_SOURCE/egs/librispeech/s5/local/score.sh",
}


def with_reference(name: str) -> tuple[str, ...]:
    data, graph = KJV if name == "kjv" else (f"{DECODES[name]}/../{d}" for d in ("data", "graph"))
    to_ids = f"utils/sym2int.pl --map-oov 1 -f 2- {graph}/words.txt {data}/text > {name}.ref"
    return unpack(name), STEPS, to_ids


def ten_best(name: str) -> tuple[str, ...]:
    parts = " ".join(f"ark:{name}.{part}" for part in ("ali", "words", "graph", "acoustic"))
    return (
        unpack(name),
        f"lattice-to-nbest --n=10 --acoustic-scale=0.1 ark:{name}.ark ark:{name}.nbest",
        f"nbest-to-linear ark:{name}.nbest {parts}",
    )


HEADING = "Paths, pruning, health and unchanged scripts"
CASES = [
    *(
        Case(f"{tool}, {name}", f"{tool} {arguments.format(name)}", prepare(name))
        for tools, prepare in ((LATTICE_TOOLS, with_reference), (NBEST_TOOLS, ten_best))
        for tool, arguments in tools.items()
        for name in SETS_OF.get(tool, SETS)
    ),
    Case(
        "`kaldi-py info`, kjv",
        "kaldi-py info kjv.ark",
        (unpack("kjv"),),
        "lattice-depth ark:kjv.ark",
        "Kaldi's lattice-depth",
    ),
    Case(
        "`kaldi-py nbest`, kjv",
        "kaldi-py nbest kjv.ark",
        (unpack("kjv"),),
        "lattice-to-nbest --n=10 --acoustic-scale=0.1 ark:kjv.ark ark:- |"
        " nbest-to-linear ark:- ark:/dev/null ark,t:-",
    ),
    *(
        Case(
            f"Unchanged {label}, {name}",
            scoring(f"PATH=$PWD/utils:$PATH {script}", *places, DECODES[name]),
            (STEPS,),
        )
        for label, script in RECIPE_SCRIPTS.items()
        for name, places in (("kjv", KJV), ("aishell", AISHELL))
    ),
]
