"""The commands that take a decode's words, and those that vote among CTMs."""

from fuzzing.targets import FLAG, Target

_TRANSCRIBE = "transcribe graph decode --data data --lmwt 10"
_SELECT = "select graph decode data --list {|--json}"
_TIMED = f"""
{_TRANSCRIBE} --format {{text|json|ctm|srt|vtt}} --decode-mbr {FLAG} {{|--join-pieces}}
{_TRANSCRIBE} --review-below 0.9 --format {{text|json}}
{_SELECT} --lmwt 10 {{--hours 1|--min-confidence 0.5}}
"""
_REFERENCED = f"""
calibrate data graph decode calibration.json --evaluate {{|--json|--unit char}}
{_SELECT} --drop-worst 1 --unit {{word|char}}
"""
_ROVER = "rover other.ctm FILE {|FILE} {|--by count|--unit char} {|--json|--keep-case}"

TARGETS = [
    Target("decode/lat.1.gz", _TIMED + _REFERENCED, 0.7),
    Target("graph/words.txt graph/phones/word_boundary.int final.mdl", _TIMED + _REFERENCED, 0.1),
    Target("data/segments data/utt2spk frame_subsampling_factor", _TIMED, 0.1),
    Target("data/text", _REFERENCED, 0.1),
    Target("calibration.json", f"{_TRANSCRIBE} --json --calibration FILE", 0.3),
    Target("votes.ctm", _ROVER),
]
