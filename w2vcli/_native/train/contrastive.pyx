"""Trains word vectors so that the means of a text's two halves point in the same direction.

A *passage* is a whole document, or a range of consecutive tokens from a long document. A passage's
tokens are divided at random into two *halves*, which have one token in common. Each first half is
then trained to pick its own second half from among all second halves of a batch, with a softmax
over the cosines.

A piece is normally trained as one batch. A piece consists of short *slices*, which are ranges of
ids from all over the id cache, because neighbouring documents are often alike. A slice contributes
the first passage of every document that starts in the slice. A slice within a long document may
also contribute a later passage, which is drawn at random.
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
    """Reads batches of passages, divides each passage into two halves, and calls the kernel."""

    cdef PieceReader reader
    cdef const w2v_kernel *kernel
    cdef w2v_step step
    cdef w2v_halves batch
    cdef int64_t slices, pieces  # A piece has `slices` slices, and an epoch has `pieces` pieces.
    cdef bint shuffles
    cdef uint64_t random

    # `ids` holds the shuffled tokens of all the batch's passages, concatenated. Passage i has the
    # tokens from starts[i] up to starts[i + 1]. The token at middles[i] belongs to both halves.
    cdef size_t[MOST_TEXTS + 1] starts
    cdef size_t[MOST_TEXTS] middles
    cdef uint32_t *ids
    cdef float **inputs
    cdef float *rates

    cdef w2v_block[2 * MOST_TEXTS] halves
    cdef float *means[2 * MOST_TEXTS + W2V_OVERREAD]
    cdef float *gradients[2 * MOST_TEXTS + W2V_OVERREAD]
    # This array is zeros with a single 1 in the middle. Each first half reads its one-hot labels
    # from a different range of the array, as `w2v_halves` in csrc/blocks/blocks.h describes.
    cdef float[2 * MOST_TEXTS + W2V_OVERREAD] labels
    cdef char more_padding[128]

    def __init__(self, PieceReader reader, Kernel kernel, weights, begun, rates, int64_t slices,
                 float temperature):
        """Allocates the working memory for the largest batch.

        Args:
            reader: Reads one slice at a time. There are no context windows here, so `reader.window`
                holds the greatest length of a passage.
            kernel: The C functions to call.
            weights: The matrices to train. Only the input matrix is used.
            begun: The threads' shared count of pieces, as for `Worker`.
            rates: The `Rates`, which give each row's learning rate factor. A frozen row's is 0.
            slices: The number of slices in a piece.
            temperature: The softmax divides each cosine by this number.
        """
        super().__init__(weights, begun, rates)
        settings = weights.model.settings
        self.reader = reader
        self.kernel = kernel.functions
        self.slices = slices
        self.pieces = (reader.length - 1) // (slices * reader.piece_length) + 1
        # An epoch may have only a few pieces, so each piece must advance the learning rate at once.
        self.pieces_per_count = 1
        self.shuffles = settings.shuffle

        cdef size_t tokens = MOST_TEXTS * reader.window
        self.ids = <uint32_t *>self.buffers.take(tokens * sizeof(uint32_t))
        self.inputs = <float **>self.buffers.take(tokens * sizeof(float *))
        self.rates = <float *>self.buffers.take(tokens * sizeof(float))
        self.step.size = settings.size
        self.step.scratch = <float *>self.buffers.take(
            w2v_scratch_floats(settings.size, MOST_TEXTS) * sizeof(float))
        cdef int half
        # If the rows were a power of two apart, they would compete for a few sets of the CPU cache.
        cdef size_t apart = self.row_bytes + 64
        cdef char *rows = <char *>self.buffers.take(2 * (2 * MOST_TEXTS + W2V_OVERREAD) * apart)
        for half in range(2 * MOST_TEXTS + W2V_OVERREAD):
            self.means[half] = <float *>(rows + 2 * half * apart)
            self.gradients[half] = <float *>(rows + (2 * half + 1) * apart)
        self.labels[MOST_TEXTS] = 1
        self.batch = w2v_halves(
            halves=&self.halves[0], means=&self.means[0], gradients=&self.gradients[0],
            one=&self.labels[MOST_TEXTS], temperature=temperature, count=0)

    def most_rows(self, size_t tokens):
        """Returns an upper bound on the distinct rows that a piece of `tokens` tokens uses."""
        return tokens + 2 * self.slices * self.reader.window

    cdef int train_piece(self, int64_t piece, uint64_t seed) except -1 nogil:
        cdef int64_t region, turn, number
        self.random = mix(seed + mix(piece))
        self.step.loss = self.loss
        # The id cache is divided into `slices` regions, and a piece takes one slice from each
        # region. In each epoch, the order of each region's slices is rotated by a random amount, so
        # a document shares its batch with different documents each time.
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
        """Adds to the batch the passages of the slice that the reader has just read."""
        cdef int64_t longest = self.reader.window, start, stop
        # A long document yields about one passage for every `longest` tokens. To that end, each of
        # the slice's positions is drawn with a chance of 1 / `longest`. If the drawn position lies
        # beyond its document's first passage, a passage around that position is added. So an epoch
        # trains about as many tokens as the corpus has.
        cdef int64_t drawn = self.reader.first + below(next_random(&self.random), longest)
        if drawn < self.reader.last and drawn - longest >= self.reader.start:
            if self.passage_end(drawn - longest) == drawn:
                stop = self.passage_end(drawn - longest // 2)
                self.add_passage(stop - longest, stop)
        for start in range(self.reader.first, self.reader.last):
            if start == self.reader.start or self.reader.kept[start - 1] == LINE_END_ID:
                self.add_passage(start, self.passage_end(start))

    cdef int64_t passage_end(self, int64_t start) noexcept nogil:
        """Returns where a passage that begins at `start` ends.

        It ends with its document, or when it has reached the greatest length of a passage.
        """
        cdef int64_t stop = start, limit = min(start + self.reader.window, self.reader.stop)
        while stop < limit and self.reader.kept[stop] != LINE_END_ID:
            stop += 1
        return stop

    cdef void add_passage(self, int64_t start, int64_t stop) noexcept nogil:
        """Adds the reader's tokens from `start` to `stop` to the batch, in a random order.

        A passage of fewer than two tokens is skipped. If the batch is then full, it is trained.
        """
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
        """Trains the batch, and empties it.

        A batch of one passage is dropped, because that passage has no others to be told apart from.
        """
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
        """Makes the batch's tokens from `start` to `stop` the half with this index."""
        self.halves[half].inputs = self.inputs + start
        self.halves[half].input_rates = self.rates + start
        self.halves[half].input_count = stop - start

    cdef void merge_copies(self, char *row, const char *base, bint is_input, char **copies,
                           int count, float share) noexcept nogil:
        self.kernel.merge_copies(<float *>row, <const float *>base, self.step.size,
                                 <float **>copies, count, share)
