"""Lists of phrases, and what keyword search is judged by."""

from fuzzing.targets import Target

_SEARCH = "search graph decode phrases.txt --data data --format {text|json|kaldi}"
_BOOST = "boost decode phrases.txt boosted --graph graph {|--data data --max-lmwt 7}"
_ATWV = "compute-atwv 100 ark:{FILE|terms.txt} ark:FILE {|alignment.csv}"

TARGETS = [
    Target("phrases.txt decode/lat.1.gz", f"{_SEARCH}\n{_BOOST}", 0.5),
    Target("graph/words.txt data/text data/segments", f"{_SEARCH}\n{_BOOST}", 0.1),
    Target("kwlist.xml", _SEARCH.replace("phrases.txt", "FILE"), 0.2),
    Target("times.rttm", f"{_SEARCH} --reference-times FILE", 0.3),
    Target("terms.txt", _ATWV, 0.3),
    Target("lm/ids.arpa", "arpa-to-const-arpa --bos-symbol=8 --eos-symbol=9 FILE new.carpa", 0.5),
]
