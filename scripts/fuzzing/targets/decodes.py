"""The commands that take a decode directory."""

from fuzzing.targets import FLAG, Target

_SCORE = "score data graph decode --min-lmwt 9 --max-lmwt 10 --word-ins-penalty 0"
_RESCORE = "rescore decode lm/G.fst lm/lm.arpa rescored --graph graph"
_DECODES = f"""
{_SCORE} --decode-mbr {FLAG}
{_RESCORE}
combine data decode decode combined --graph graph --min-lmwt 9 --max-lmwt 9
"""

TARGETS = [
    Target("decode/lat.1.gz", _DECODES),
    Target("data/text data/utt2spk", _SCORE, 0.1),
    Target("graph/words.txt", _DECODES, 0.2),
    Target("lm/lm.arpa", _RESCORE, 1.5),
    Target("lm/G.fst lm/G.carpa", _RESCORE.replace("lm/lm.arpa", "FILE"), 0.2),
]
