"""Trains word vectors so that the two halves of a text have the same mean direction.

A *passage* is a whole document, or a sample of consecutive tokens from a long document. The tokens
of a passage are dealt at random into two halves, which have one token in common. Each first half
must then pick out its own second half from those of a batch, by a softmax over their cosines.

A piece is one batch. It is made of short slices from all over the id cache, because neighbouring
documents are often alike. A slice contributes every document that starts in the slice.
"""

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from w2vcli._native.ids cimport LINE_END_ID
from w2vcli._native.random cimport below, mix, next_random
from w2vcli._native.train.kernel cimport (
    W2V_OVERREAD, Kernel, w2v_block, w2v_halves, w2v_kernel, w2v_scratch_floats, w2v_step)
from w2vcli._native.train.pieces cimport PieceReader
from w2vcli._native.train.worker cimport Worker

cdef enum:
    MOST_TEXTS = 512  # A piece with more passages than this is trained in several batches.


@cython.final
cdef class ContrastiveWorker(Worker):
    """Reads batches of passages, deals their tokens into halves, and calls the kernel."""

    cdef PieceReader reader
    cdef const w2v_kernel *kernel
    cdef w2v_step step
    cdef w2v_halves batch
    cdef int64_t slices, pieces
    cdef bint shuffles
    cdef uint64_t random

    # The shuffled tokens of all passages, end to end. Passage i has those from starts[i] to
    # starts[i + 1], and its halves meet in the token at middles[i].
    cdef size_t[MOST_TEXTS + 1] starts
    cdef size_t[MOST_TEXTS] middles
    cdef uint32_t *ids
    cdef float **inputs
    cdef float *rates

    cdef w2v_block[2 * MOST_TEXTS] halves
    cdef float *means[2 * MOST_TEXTS + W2V_OVERREAD]
    cdef float *gradients[2 * MOST_TEXTS + W2V_OVERREAD]
    cdef float[2 * MOST_TEXTS + W2V_OVERREAD] labels
    cdef char more_padding[128]

    def __init__(self, PieceReader reader, Kernel kernel, weights, begun, rates, int64_t slices,
                 float temperature):
        """`reader` reads one slice, and a piece has this many `slices`.

        A passage is at most as long as the reader's window.
        """
        super().__init__(weights, begun, rates)
        settings = weights.model.settings
        self.reader = reader
        self.kernel = kernel.functions
        self.slices = slices
        self.pieces = (reader.length - 1) // (slices * reader.piece_length) + 1
        self.pieces_per_count = 1  # An epoch may have only a few pieces.
        self.shuffles = settings.shuffle

        cdef size_t tokens = MOST_TEXTS * reader.window
        self.ids = <uint32_t *>self.buffers.take(tokens * sizeof(uint32_t))
        self.inputs = <float **>self.buffers.take(tokens * sizeof(float *))
        self.rates = <float *>self.buffers.take(tokens * sizeof(float))
        self.step.size = settings.size
        self.step.scratch = <float *>self.buffers.take(
            w2v_scratch_floats(settings.size, MOST_TEXTS) * sizeof(float))
        cdef int half
        cdef size_t apart = self.row_bytes + 64  # A power of two would crowd a few cache sets.
        cdef char *rows = <char *>self.buffers.take(2 * (2 * MOST_TEXTS + W2V_OVERREAD) * apart)
        for half in range(2 * MOST_TEXTS + W2V_OVERREAD):
            self.means[half] = <float *>(rows + 2 * half * apart)
            self.gradients[half] = <float *>(rows + (2 * half + 1) * apart)
        self.labels[MOST_TEXTS] = 1
        self.batch = w2v_halves(
            halves=&self.halves[0], means=&self.means[0], gradients=&self.gradients[0],
            one=&self.labels[MOST_TEXTS], temperature=temperature, count=0)

    def most_rows(self, size_t tokens):
        """Returns how many distinct rows a piece of this length may touch."""
        return tokens + 2 * self.slices * self.reader.window

    cdef int train_piece(self, int64_t piece, uint64_t seed) except -1 nogil:
        cdef int64_t region, turn, number
        self.random = mix(seed + mix(piece))
        self.step.loss = self.loss
        # The cache has a region for each slice of a piece. Each epoch turns each region by its own
        # random amount, so a document meets other documents every time.
        for region in range(self.slices):
            turn = below(mix(~seed + region), self.pieces) if self.shuffles else 0
            number = region * self.pieces + (piece + turn) % self.pieces
            if number * self.reader.piece_length < self.reader.length:
                self.reader.read(number, &self.random)
                self.add_passages()
        self.train_batch()
        self.loss = self.step.loss
        return 0

    cdef void add_passages(self) noexcept nogil:
        """Adds the passages of the slice that the reader holds."""
        cdef int64_t longest = self.reader.window, start, stop
        # One place in `longest` is drawn. If the place is past its document's first passage, a
        # passage is taken around it. So an epoch has about as many tokens as the corpus.
        cdef int64_t drawn = self.reader.first + below(next_random(&self.random), longest)
        if drawn < self.reader.last and drawn - longest >= self.reader.start:
            if self.passage_end(drawn - longest) == drawn:
                stop = self.passage_end(drawn - longest // 2)
                self.add_passage(stop - longest, stop)
        for start in range(self.reader.first, self.reader.last):
            if start == self.reader.start or self.reader.kept[start - 1] == LINE_END_ID:
                self.add_passage(start, self.passage_end(start))

    cdef int64_t passage_end(self, int64_t start) noexcept nogil:
        """Returns the end of the document at `start`, or of the longest passage from there."""
        cdef int64_t stop = start, limit = min(start + self.reader.window, self.reader.stop)
        while stop < limit and self.reader.kept[stop] != LINE_END_ID:
            stop += 1
        return stop

    cdef void add_passage(self, int64_t start, int64_t stop) noexcept nogil:
        """Adds the reader's tokens from `start` to `stop` to the batch, in a random order."""
        cdef size_t i, other, length = stop - start, passage = self.batch.count
        cdef size_t first = self.starts[passage]
        cdef uint32_t *ids = self.ids + first
        if length < 2:
            return
        for i in range(length):
            other = below(next_random(&self.random), i + 1)
            ids[i] = ids[other]
            ids[other] = self.reader.kept[start + i]
        self.middles[passage] = first + (length - (next_random(&self.random) & 1)) // 2
        self.starts[passage + 1] = first + length
        self.batch.count += 1
        if self.batch.count == MOST_TEXTS:
            self.train_batch()

    cdef void train_batch(self) noexcept nogil:
        cdef size_t i, count = self.batch.count, tokens = self.starts[count]
        if count > 1:
            self.rows.find(self.ids, tokens, <char **>self.inputs, NULL, 0, NULL)
            for i in range(tokens):
                self.rates[i] = self.input_rates[self.ids[i]]
            for i in range(count):
                self.set_half(i, self.starts[i], self.middles[i] + 1)
                self.set_half(2 * count - 1 - i, self.middles[i], self.starts[i + 1])
            self.step.alpha = <float>self.alpha()
            self.kernel.contrastive(&self.step, &self.batch)
            self.predictions += count
            self.scores += count
        self.batch.count = 0

    cdef void set_half(self, size_t half, size_t start, size_t stop) noexcept nogil:
        self.halves[half].inputs = self.inputs + start
        self.halves[half].input_rates = self.rates + start
        self.halves[half].input_count = stop - start

    cdef void merge_copies(self, char *row, const char *base, bint is_input, char **copies,
                           int count, float share) noexcept nogil:
        self.kernel.merge_copies(<float *>row, <const float *>base, self.step.size,
                                 <float **>copies, count, share)
