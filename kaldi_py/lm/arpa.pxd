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

    cdef Spelling* home(self, Token* token) noexcept nogil
    cdef Spelling* probe(self, Token* token) noexcept nogil
    cdef int add(self, const char* text, int length) except -1

# `words` has the labels of each n-gram in turn, and `lines` its place in the file.
cdef struct Block:
    int size
    vector[Ngram] ngrams
    vector[int] words
    vector[long long] lines

@cython.final
cdef class TableFiller:
    cdef list tables
    cdef dict flaws
    # The same tables, for use without the GIL.
    cdef vector[void*] orders
    cdef int end_label
    cdef Block block
    cdef vector[char] is_predicted
    cdef vector[int] word_slots

    cdef int take(self, Block* block) except -1
    cdef void descend_from_words(self, Ngram* ngrams, int count) noexcept nogil
    cdef int store_batch(self, int first, int count) except -1 nogil

@cython.final
cdef class ArpaReader:
    cdef Source source
    cdef Spellings spellings
    cdef int start_label
    cdef int end_label
    cdef TableFiller filler
    cdef object storing
    cdef readonly list tables
    cdef readonly dict flaws
    cdef long long line
    cdef int order
    cdef Block block
    # The block's n-grams from this one on have tokens, and no labels yet.
    cdef int labelled
    cdef vector[Token] batch_tokens

    cdef const char* parse_word(self, const char* cursor, int place) noexcept nogil
    cdef bint parse_ngram(self, const char* cursor) noexcept nogil
    cdef bint can_occur(self, int index) noexcept nogil
    cdef void label_batch(self) noexcept nogil
    cdef bint fill_block(self) except -1 nogil
