# POSIX's per-thread locales. The C++ header brings in whichever C header has them on a platform.
cdef extern from "<locale>" nogil:
    ctypedef void* locale_t
    const int LC_ALL_MASK
    locale_t newlocale(int mask, const char* name, locale_t base)
    locale_t uselocale(locale_t locale)
