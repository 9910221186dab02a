"""Reads one piece of the id cache, and subsamples its frequent words.

The *id cache* is a temporary file that holds the corpus as 32-bit word ids. A *piece* is a range of
that file with a fixed length, so it may start or end within a line. The reader also reads the
context on either side of the piece, so no word pair is lost at a piece's ends.
"""

import os

from libc.errno cimport EINTR, EIO, errno
from posix.unistd cimport pread

from w2vcli._native.ids cimport LINE_END_ID
from w2vcli._native.random cimport next_random


cdef inline bint survives(const uint32_t *keep, uint32_t last, uint32_t word,
                          uint64_t *random) noexcept nogil:
    """Decides at random whether subsampling keeps this token.

    The entry `keep[last]` also applies to all later words, which keeps the table small enough for
    the CPU cache.
    """
    return (next_random(random) >> 33) < keep[min(<uint32_t>(word + 2u), last)]


cdef class PieceReader:
    """Reads one thread's pieces of the id cache, with their context, and subsamples them."""

    def __init__(self, int descriptor, int64_t length, int64_t piece_length, int64_t window, keep,
                 margin=None):
        """Allocates the buffers for one piece.

        Args:
            descriptor: The file descriptor of the id cache.
            length: The number of ids in the cache.
            piece_length: The number of ids in a piece. The last piece may be shorter.
            window: The context has up to this many kept words on each side of the piece.
            keep: The chance of keeping each kind of token, out of 2^31. The entries are for an
                out-of-vocabulary token, a line end, and then each word.
            margin: Each read includes this many extra ids on both sides of the piece. If the
                context reaches further, the file is read again. The default depends on `window`.
        """
        self.descriptor, self.length, self.keep = descriptor, length, keep
        self.piece_length, self.window = piece_length, window
        self.margin = 4 * window + 16 if margin is None else margin
        self.buffers = Buffers()
        self.raw = <uint32_t *>self.buffers.take(4 * (piece_length + 2 * self.margin))
        # `kept` has `margin` spare entries, because the block planner reads past the last word.
        self.kept = <uint32_t *>self.buffers.take(4 * (piece_length + 2 * window + self.margin))

    cdef int read(self, int64_t piece, uint64_t *random) except -1 nogil:
        """Reads and subsamples the piece with this number into `kept`, as pieces.pxd describes."""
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
        """Adds the context on one side of the piece to `kept`, and returns its number of words.

        It reads the cache from `position` on, and writes to `kept` from `slot` on. Both move to the
        left if `step` is -1, and to the right if `step` is 1. The context ends at a line end, or
        after `window` words have survived subsampling.
        """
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
        """Reads the cache's ids from `start` to `stop` into `raw`. Raises OSError on failure."""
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
