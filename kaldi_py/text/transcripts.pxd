cimport cython
from libcpp.vector cimport vector

from kaldi_py.text.vocabulary cimport Vocabulary

cdef struct Utterance:
    int key
    int first_word
    int num_words
    int line_number
    int text_start
    int text_length

cdef int MAX_WORDS

cdef const char* end_of_word(const char* cursor, const char* limit) noexcept nogil
cdef int add_words(const char* cursor, const char* limit, Vocabulary vocabulary, vector[int]* words) except -1 nogil

@cython.final
cdef class Transcripts:
    cdef readonly str name
    cdef readonly bytes text
    cdef readonly Vocabulary vocabulary
    cdef readonly Vocabulary key_vocabulary
    cdef vector[Utterance] utterances
    cdef vector[int] words
    cdef vector[int] index_of_key

    cdef int parse(self, const char* text, int size, Transcripts like, const char* like_text) except -1 nogil
    cdef int reserve(self, const char* text, int size) except -1 nogil
    cdef int split(self, const char* cursor, const char* limit, int likely_key, Utterance* utterance) except -1 nogil
    cdef int add(self, Utterance utterance) except -1 nogil
    cdef int find(self, int key) noexcept nogil
    cdef const int* words_of(self, int index) noexcept nogil
