from kaldi_py.text.formats.ctm cimport Field

cdef struct SortKey:
    Field recording
    Field channel
    double start
    # What decides between equal times, before the lines' places do.
    Field tie
    Field line
