# cython: language_level=3
from libc.stdlib cimport calloc, free


cdef class Sieve:
    cdef unsigned char *crossed
    cdef readonly Py_ssize_t limit

    def __cinit__(self, Py_ssize_t limit):
        cdef Py_ssize_t n, multiple
        if limit < 2:
            raise ValueError(f"{limit} is below 2")
        self.limit = limit
        self.crossed = <unsigned char *>calloc(limit, 1)
        if not self.crossed:
            raise MemoryError
        with nogil:
            for n in range(2, limit):
                multiple = n * n
                while multiple < limit:
                    self.crossed[multiple] = 1
                    multiple += n

    def __dealloc__(self):
        free(self.crossed)

    def primes(self):
        cdef Py_ssize_t n
        for n in range(2, self.limit):
            if not self.crossed[n]:
                yield n
