"""Reads one piece of the id cache, and subsamples it.

A piece may start or end within a line. Its windows reach into the text on either side, so the cut
loses no pair.
"""

import os

from libc.errno cimport EINTR, EIO, errno
from posix.unistd cimport pread

from w2vcli._native.ids cimport LINE_END_ID
from w2vcli._native.random cimport next_random


cdef inline bint survives(const uint32_t *keep, uint32_t last, uint32_t word,
                          uint64_t *random) noexcept nogil:
    """The `last` entry stands for all later words, so that the table stays in the cache."""
    return (next_random(random) >> 33) < keep[min(<uint32_t>(word + 2u), last)]


cdef class PieceReader:
    """Reads a piece of the id cache with its margins, and subsamples it."""

    def __init__(self, int descriptor, int64_t length, int64_t piece_length, int64_t window, keep,
                 margin=None):
        """Each read takes `margin` more ids on both sides. A longer context costs another read."""
        self.descriptor, self.length, self.keep = descriptor, length, keep
        self.piece_length, self.window = piece_length, window
        self.margin = 4 * window + 16 if margin is None else margin
        self.buffers = Buffers()
        self.raw = <uint32_t *>self.buffers.take(4 * (piece_length + 2 * self.margin))
        # The margin is for the planner, which looks ahead of the last word.
        self.kept = <uint32_t *>self.buffers.take(4 * (piece_length + 2 * window + self.margin))

    cdef int read(self, int64_t piece, uint64_t *random) except -1 nogil:
        cdef int64_t start = piece * self.piece_length
        cdef int64_t stop = min(start + self.piece_length, self.length)
        self.load(start - self.margin, stop + self.margin)
        cdef const uint32_t *ids = self.raw + (start - self.raw_start)
        cdef const uint32_t *keep = &self.keep[0]
        cdef uint32_t last = self.keep.shape[0] - 1
        cdef uint32_t *kept = self.kept
        cdef uint64_t state = random[0]
        cdef int64_t i, count = self.window
        for i in range(stop - start):
            kept[count] = ids[i]
            count += survives(keep, last, ids[i], &state)
        random[0] = state
        self.start = self.first = self.window
        self.stop = self.last = count
        if self.last > self.first:
            self.start -= self.extend(start - 1, self.first - 1, -1, random)
            self.stop += self.extend(stop, self.last, 1, random)
        return 0

    cdef int64_t extend(self, int64_t position, int64_t slot, int step,
                        uint64_t *random) except -1 nogil:
        """Keeps up to a window of words from `position` on, leftward or rightward."""
        cdef int64_t count = 0
        cdef uint32_t word
        while count < self.window and 0 <= position < self.length:
            if not self.raw_start <= position < self.raw_stop:
                self.load(position - self.margin, position + self.margin)
            word = self.raw[position - self.raw_start]
            if word == LINE_END_ID:
                break
            self.kept[slot + step * count] = word
            count += survives(&self.keep[0], self.keep.shape[0] - 1, word, random)
            position += step
        return count

    cdef int load(self, int64_t start, int64_t stop) except -1 nogil:
        self.raw_start, self.raw_stop = max(start, 0), min(stop, self.length)
        cdef int64_t got, done = 0, size = 4 * (self.raw_stop - self.raw_start)
        cdef int cause
        while done < size:
            got = pread(self.descriptor, <char *>self.raw + done, size - done,
                        4 * self.raw_start + done)
            cause = errno if got else EIO
            if got > 0:
                done += got
            elif cause != EINTR:
                with gil:
                    raise OSError(cause, os.strerror(cause), "the id cache")
        return 0
