"""STM, CTM and GLM files, as people score them and as the stand-ins for SCTK do."""

from fuzzing.targets import FLAG, Target

_SCORE = f"""
score --nist nist graph decode --min-lmwt 9 --max-lmwt 10 --decode-mbr {FLAG} --unit {{word|both}}
"""
_REPORTS = "-o sum rsum spk dtl lur pra prf sgml stdout"
_TIMED = f"""
wer --glm nist/glm nist/stm nist/ctm {{|--alignments|--json|--unit mixed}}
hubscr.pl -l {{english|mandarin|spanish}} -h {{hub5|rt-stt}} -g nist/glm -r nist/stm nist/ctm
sclite -r nist/stm stm -h nist/ctm ctm {{|-D -F|-s -l 9|-e utf-8 -c NOASCII DH}} {_REPORTS}
"""

TARGETS = [
    Target("nist/stm nist/glm", _TIMED + _SCORE, 0.3),
    Target("nist/ctm", _TIMED, 0.5),
    Target("nist/segments nist/reco2file_and_channel", _SCORE, 0.05),
    Target("decode/lat.1.gz", _SCORE, 0.3),
    Target("ref.trn hyp.trn", f"sclite -r ref.trn -h hyp.trn -i rm {{|-D -F|-c}} {_REPORTS}", 0.1),
]
