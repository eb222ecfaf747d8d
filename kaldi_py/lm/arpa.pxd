cimport cython
from libcpp.vector cimport vector

from kaldi_py.lm.ngram_table cimport Ngram
from kaldi_py.native.source cimport Source

# A word where it lies in a buffer. `head` is its first eight bytes, filled up with zeros.
cdef struct Token:
    const char* text
    unsigned long long head
    int length
    unsigned int code

cdef struct Spelling:
    unsigned long long head
    int length
    int label

@cython.final
cdef class Spellings:
    cdef vector[Spelling] slots
    cdef vector[const char*] texts

    cdef Spelling* home(self, Token* token) noexcept
    cdef Spelling* probe(self, Token* token) noexcept
    cdef int add(self, const char* text, int length) except -1

@cython.final
cdef class ArpaReader:
    cdef Source source
    cdef Spellings spellings
    cdef int start_label
    cdef int end_label
    cdef readonly list tables
    cdef readonly dict flaws
    cdef vector[char] is_predicted
    cdef long long line
    cdef int order
    cdef int batch_size
    cdef vector[Ngram] batch
    cdef vector[Token] batch_tokens
    cdef vector[int] batch_words
    cdef vector[long long] batch_lines

    cdef const char* parse_word(self, const char* cursor, int place) noexcept
    cdef bint parse_ngram(self, const char* cursor) noexcept
    cdef bint can_occur(self, int index) noexcept
    cdef void label_batch(self) noexcept
    cdef int note_flaw(self, str kind, int index) except -1
    cdef int store_batch(self) except -1
    cdef int read_section(self) except -1
