"""Counts and looks up pairs of word ids, each packed into 64 bits. The loops release the GIL."""

import numpy as np

cimport cython
from libc.stdint cimport UINT64_MAX, int64_t, uint32_t, uint64_t

from w2vcli._native.cap cimport __builtin_prefetch
from w2vcli._native.random cimport mix

cdef enum:
    LOOK_AHEAD = 16  # Lookups prefetch this far ahead, so that their cache misses overlap.


def merged(one, other):
    """Merges two tuples of (keys, counts) into one. The keys of each must be sorted and distinct.

    A key that is in both tuples gets the sum of its counts.
    """
    cdef const uint64_t[::1] left = one[0], right = other[0]
    cdef const int64_t[::1] left_counts = one[1], right_counts = other[1]
    keys = np.empty(left.shape[0] + right.shape[0], np.uint64)
    counts = np.empty(len(keys), np.int64)
    cdef uint64_t[::1] to_keys = keys
    cdef int64_t[::1] to_counts = counts
    cdef Py_ssize_t i = 0, j = 0, size = 0
    cdef int64_t takes_left, takes_right
    with nogil:
        # The loop body has no branch, because a branch would be mispredicted half of the time.
        while i < left.shape[0] and j < right.shape[0]:
            takes_left, takes_right = left[i] <= right[j], right[j] <= left[i]
            to_keys[size] = min(left[i], right[j])
            to_counts[size] = takes_left * left_counts[i] + takes_right * right_counts[j]
            i, j, size = i + takes_left, j + takes_right, size + 1
        while i < left.shape[0]:
            to_keys[size], to_counts[size] = left[i], left_counts[i]
            i, size = i + 1, size + 1
        while j < right.shape[0]:
            to_keys[size], to_counts[size] = right[j], right_counts[j]
            j, size = j + 1, size + 1
    return keys[:size], counts[:size]


@cython.final
cdef class PairIndex:
    """A hash table that maps distinct packed pairs to their indices. Threads may share it."""

    cdef uint64_t[::1] keys  # UINT64_MAX marks a free slot.
    cdef uint32_t[::1] numbers
    cdef uint64_t mask

    def __init__(self, const uint64_t[::1] pairs):
        self.mask = (2 << (<object>(3 * pairs.shape[0] // 2)).bit_length()) - 1
        self.keys = np.full(self.mask + 1, UINT64_MAX, np.uint64)
        self.numbers = np.empty(self.mask + 1, np.uint32)
        cdef Py_ssize_t i
        cdef uint64_t slot
        for i in range(pairs.shape[0]):
            slot = self.slot_of(pairs[i])
            self.keys[slot], self.numbers[slot] = pairs[i], i

    def find(self, const uint64_t[::1] pairs):
        """Looks up packed pairs, and skips any that are not in the table.

        Returns two arrays: the index of each found pair in `pairs`, and its index among the pairs
        that the table was built from.
        """
        cdef int64_t[::1] places = np.empty(pairs.shape[0], np.int64)
        cdef int64_t[::1] numbers = np.empty(pairs.shape[0], np.int64)
        cdef Py_ssize_t i, found = 0
        cdef uint64_t slot
        with nogil:
            for i in range(pairs.shape[0]):
                if i + LOOK_AHEAD < pairs.shape[0]:
                    __builtin_prefetch(&self.keys[mix(pairs[i + LOOK_AHEAD]) & self.mask])
                slot = self.slot_of(pairs[i])
                places[found], numbers[found] = i, slot
                found += self.keys[slot] != UINT64_MAX
            for i in range(found):
                numbers[i] = self.numbers[numbers[i]]
        return np.array(places[:found]), np.array(numbers[:found])

    cdef inline uint64_t slot_of(self, uint64_t pair) noexcept nogil:
        """Returns the slot that holds the pair, or else the free slot where the pair belongs."""
        cdef uint64_t slot = mix(pair) & self.mask
        while self.keys[slot] != pair and self.keys[slot] != UINT64_MAX:
            slot = (slot + 1) & self.mask
        return slot
