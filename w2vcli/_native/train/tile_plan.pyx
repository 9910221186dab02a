"""Turns a piece of text into tiles, without using the matrices or calling the kernel.

A *tile* is the windows that are trained in one gradient step, and that share one draw of noise
words. csrc/tiles/tiles.h describes the structs that this module fills in.

A piece consists of a few *slices*, each of which is a range of the id cache. The slices' lines are
concatenated into one list of words, without the line ends and without lines of a single word. A
tile refers to words by their *positions* in that list.

A skip-gram tile scores every input against every output. In this module, a score's *weight* is the
factor by which its loss and its gradient are multiplied. csrc/tiles/pair_weights.h explains the
weights. If 16 inputs have too many outputs for one tile, several tiles take the same inputs, and
each tile takes some of the outputs.
"""

import numpy as np

cimport cython
from libc.stdint cimport int16_t

from w2vcli._native.cap cimport __builtin_prefetch
from w2vcli._native.ids cimport LINE_END_ID, NODE_SHIFT
from w2vcli._native.train.kernel cimport (
    W2V_DITHER_BITS, W2V_TILE_INPUTS, W2V_TILE_OUTPUTS, W2V_TILE_WINDOWS, W2V_WEIGHT_BITS,
    W2V_WIDEST_WINDOW)
from w2vcli._native.train.noise cimport Cell, draw_noise
from w2vcli._native.random cimport below, mix, next_random

from w2vcli.errors import W2VError

cdef enum:
    # A skip-gram tile has at most this many noise words, and at most this many targets.
    STEP_ROWS = 32
    # The weights of one input's scores in a skip-gram tile add up to at most this number. With more
    # weight, the input's update could overshoot.
    STEP_WEIGHT = 40
    # A tile ends early rather than have the same centre word more than this many times. Without
    # that limit, the word would get the same correction many times over, and would overshoot.
    CBOW_REPEATS = 2
    SKIP_GRAM_REPEATS = 3
    PATH_REPEATS = 2
    PATHS_AHEAD = 8  # A path is prefetched this many windows before it is listed.
    WHOLE = 1 << W2V_WEIGHT_BITS  # This is the weight 1 in fixed point.

MOST_CBOW_NOISE = 48  # With more noise words, the sum of a window's gradients could overflow.


cdef inline int divide_up(int64_t number, int64_t by) noexcept nogil:
    return (number + by - 1) // by


@cython.final
cdef class TilePlanner:
    """Plans the tiles of one thread.

    Args:
        settings: The run's settings.
        distributions: The alias table of the noise words, and the paths of the Huffman tree.
        reader: Reads one slice at a time.
        slices: The number of slices in a piece.

    Raises:
        W2VError: A path of the Huffman tree has more nodes than a tile has outputs.
    """

    def __init__(self, settings, distributions, PieceReader reader, int slices):
        self.reader = reader
        self.alias = distributions.alias
        self.window = settings.window
        self.negative = settings.negative if settings.traits.noise else 0
        self.tree = settings.traits.tree
        self.path_starts, self.paths = distributions.path_starts, distributions.paths
        self.cbow = settings.cbow
        self.fixed_window = settings.fixed_window
        self.slices = slices
        if settings.shuffle:  # With shuffling, a piece's slices lie far apart in the corpus.
            self.slice_step = (reader.length - 1) // (slices * reader.piece_length) + 1
            self.piece_step = 1
        else:
            self.slice_step = 1
            self.piece_step = slices

        self.buffers = Buffers()
        cdef int distance, reach = self.window + 2 * W2V_TILE_INPUTS
        self.pair_weights = <int16_t *>self.buffers.take(2 * (2 * reach + 1)) + reach
        self.reach_weights = <int *>self.buffers.take(4 * (self.window + 1))
        for distance in range(1, self.window + 1):
            # The original word2vec draws each window's radius at random. A pair's weight is the
            # share of the possible radii that reach the pair's distance.
            radii = self.window if self.fixed_window else self.window + 1 - distance
            weight = (WHOLE * radii + self.window // 2) // self.window
            self.pair_weights[distance] = self.pair_weights[-distance] = weight
            self.reach_weights[distance] = self.reach_weights[distance - 1] + weight

        cdef int steps = 1, noise = self.negative
        if self.negative and not self.cbow:
            self.count_steps(2 * self.reach_weights[self.window], 2 * self.window,
                             2 * self.window + W2V_TILE_INPUTS, &steps, &noise)
            # That estimate is for full windows, and the buffers need a margin above it. A short
            # line lacks the distant pairs, and `count_steps` may make up for their scores with more
            # noise words, and so with another tile.
            steps, noise = steps + 1, STEP_ROWS
        cdef int fewest = CBOW_REPEATS if self.cbow else SKIP_GRAM_REPEATS
        cdef int tiles = steps * slices * divide_up(reader.piece_length, fewest)
        # If a CBOW tile ends early, its remaining windows go into further tiles, and the last of
        # those may have only one window. The buffer needs room for these tiles too.
        if self.cbow:
            tiles += divide_up(slices * reader.piece_length, W2V_TILE_WINDOWS)
        self.most_positions = slices * (reader.piece_length + 2 * self.window)
        self.most_outputs = self.most_positions + tiles * noise
        if self.tree:
            if (longest := int(np.diff(self.path_starts).max())) > W2V_TILE_OUTPUTS:
                raise W2VError(f"the counts give a Huffman tree of depth {longest}, which is too "
                               "deep for tiles; use `update='blocks'`")
            self.most_outputs += self.most_positions * longest
            self.piece.paths = <int *>self.buffers.take(4 * (self.most_positions + 1))
            self.piece.labels = <int16_t *>self.buffers.take(2 * self.most_outputs)
            tiles += self.most_positions * divide_up(2 * self.window + 1, W2V_TILE_INPUTS)
        self.words = <uint32_t *>self.buffers.take(4 * self.most_outputs)
        self.piece.before = <int16_t *>self.buffers.take(
            2 * (self.most_positions + W2V_TILE_INPUTS))
        self.piece.after = <int16_t *>self.buffers.take(2 * (self.most_positions + W2V_TILE_INPUTS))
        self.piece.centres = <int *>self.buffers.take(
            4 * (self.most_positions + W2V_WIDEST_WINDOW + 2))
        self.piece.tiles = <w2v_tile *>self.buffers.take(tiles * sizeof(w2v_tile))

    def listing(self, int64_t piece, uint64_t seed):
        """Returns one piece's plan as a dict of lists, for tests. `w2v_piece` has the fields."""
        self.plan(piece, seed)
        outputs = self.positions + self.noise + self.nodes
        return {
            "words": [word for word in self.words[:outputs]],
            "paths": [start for start in self.piece.paths[:self.tree * (self.positions + 1)]],
            "labels": [label for label in self.piece.labels[:self.tree * outputs]],
            "before": [count for count in self.piece.before[:self.positions]],
            "after": [count for count in self.piece.after[:self.positions]],
            "centres": [centre for centre in self.piece.centres[:self.windows]],
            "tiles": [tile for tile in self.piece.tiles[:self.piece.tile_count]],
        }

    cdef int plan(self, int64_t piece, uint64_t seed) except -1 nogil:
        """Reads the piece with this number, and writes its plan to `self.piece` and `words`."""
        cdef int64_t number, slice
        cdef int count, window
        self.random = mix(seed + mix(piece))
        self.positions = self.windows = self.noise = self.nodes = self.piece.tile_count = 0
        self.predictions = self.scores = 0
        for number in range(self.slices):
            slice = piece * self.piece_step + number * self.slice_step
            if slice * self.reader.piece_length >= self.reader.length:
                break
            self.reader.read(slice, &self.random)
            window = self.windows
            self.add_lines()
            while not self.cbow and window < self.windows:
                count = min(self.windows - window, <int>W2V_TILE_INPUTS)
                count = self.count_fitting(window, 1, count, SKIP_GRAM_REPEATS)
                if self.negative:
                    self.plan_skip_gram(self.piece.centres[window], count)
                if self.tree:
                    self.plan_paths(window, count)
                window += count
        if self.cbow:
            self.plan_cbow()
        else:
            self.predictions = (self.predictions + WHOLE // 2) >> W2V_WEIGHT_BITS
        for number in range(self.piece.tile_count):
            self.piece.tiles[number].first_noise += self.positions
        draw_noise(<const Cell *>&self.alias[0, 0], self.alias.shape[0], &self.random,
                   self.words + self.positions, self.noise)
        if self.tree:
            self.list_nodes()
        return 0

    cdef void add_lines(self) noexcept nogil:
        """Appends the lines of the slice that the reader has just read to the list of words.

        Each of the slice's own words is the centre of a window. The words on either side of the
        slice serve only as context.
        """
        cdef const uint32_t *kept = self.reader.kept
        cdef uint32_t *words = self.words
        cdef int16_t *before = self.piece.before
        cdef int16_t *after = self.piece.after
        cdef int *centres = self.piece.centres
        cdef int at, shift, first, last, window = self.window, windows = self.windows
        cdef int line_start = self.reader.start, line_stop, stop = self.reader.stop
        while line_start < self.reader.last:
            line_stop = line_start
            while line_stop < stop and kept[line_stop] != LINE_END_ID:
                line_stop += 1
            if line_stop - line_start > 1:
                shift = self.positions - line_start
                for at in range(line_start, line_stop):
                    words[at + shift] = kept[at]
                    before[at + shift] = min(at - line_start, window)
                    after[at + shift] = min(line_stop - 1 - at, window)
                first = max(line_start, self.reader.first)
                last = min(line_stop, self.reader.last)
                for at in range(first, last):
                    centres[windows] = at + shift
                    windows += 1
                for at in range(first, last if self.tree else first):
                    __builtin_prefetch(&self.path_starts[kept[at]])
                self.positions += line_stop - line_start
            line_start = line_stop + 1
        self.windows = windows

    cdef int count_fitting(self, int first, int step, int most, int repeats) noexcept nogil:
        """Returns how many of the windows `first`, `first + step` and so on fit in one tile.

        At most `most` windows fit, and no word may be the centre of more than `repeats` of them.
        """
        cdef unsigned char *seen[W2V_TILE_INPUTS]
        cdef int i, count = 0
        while count < most:
            seen[count] = self.repeats + self.words[self.piece.centres[first + count * step]] % 1024
            if seen[count][0] == repeats:
                break
            seen[count][0] += 1
            count += 1
        for i in range(count):
            seen[i][0] = 0
        return count

    cdef w2v_tile *add_tile(self, int first, int count, int step, int noise) noexcept nogil:
        """Appends a tile, draws its radius and its dither, and reserves `noise` noise words."""
        cdef w2v_tile *tile = self.piece.tiles + self.piece.tile_count
        cdef uint64_t bits = next_random(&self.random)
        tile.first = first
        tile.count = count
        tile.step = step
        tile.first_noise = self.noise
        tile.noise = noise
        tile.radius = self.window if self.fixed_window else 1 + below(bits, self.window)
        tile.dither = bits & ((1 << W2V_DITHER_BITS) - 1)
        self.piece.tile_count += 1
        self.noise += noise
        return tile

    cdef void plan_cbow(self) noexcept nogil:
        """Plans the CBOW tiles of the whole piece.

        The windows are divided into 8 runs of equal length, and a tile takes one window from each
        run. So a tile's windows lie far apart.
        """
        cdef int first, at, count, step = divide_up(self.windows, W2V_TILE_WINDOWS)
        for first in range(step):
            at = first
            while at < self.windows:
                count = divide_up(self.windows - at, step)
                count = self.count_fitting(at, step, count, CBOW_REPEATS)
                self.add_tile(at, count, step, self.negative)
                at += count * step
        for first in range(self.windows, self.windows + self.window + 2):
            self.piece.centres[first] = 0  # The kernel reads these entries to prefetch rows.
        self.predictions = self.windows
        self.scores = self.windows * (self.negative + (self.negative > 0))

    cdef void plan_skip_gram(self, int first, int count) noexcept nogil:
        """Plans the skip-gram tiles for the `count` inputs from the position `first` on.

        If the inputs have too many targets and noise words for one tile, several tiles take the
        same inputs. The targets are dealt out to those tiles in turn, so that each tile has both
        targets and noise words. A tile with only targets, or with only noise words, would move all
        its rows in the same direction.
        """
        cdef const int16_t *before = self.piece.before
        cdef const int16_t *after = self.piece.after
        cdef int at, weight, most_weight = 0, most_pairs = 0, steps, noise
        for at in range(first, first + count):
            weight = self.reach_weights[before[at]] + self.reach_weights[after[at]]
            if weight > most_weight:
                most_weight = weight
                most_pairs = before[at] + after[at]
            self.predictions += weight
            self.scores += before[at] + after[at]
        cdef int first_target = first - before[first]
        cdef int targets = before[first] + count + after[first + count - 1]
        self.count_steps(most_weight, most_pairs, targets, &steps, &noise)
        cdef int all_noise = steps * noise
        self.scores += count * all_noise
        cdef w2v_tile *tile
        for at in range(steps):
            tile = self.add_tile(first, count, steps, noise)
            tile.first_target = first_target + at
            tile.targets = divide_up(max(targets - at, 0), steps)
            tile.noise_share = ((<int64_t>self.negative << 16) + all_noise // 2) // all_noise

    cdef void plan_paths(self, int first, int count) noexcept nogil:
        """Plans skip-gram's tiles for hierarchical softmax, for `count` windows from `first` on.

        Consecutive centres are taken in groups. The nodes on a group's paths are the outputs, and
        the words in the group's windows are the inputs, which fill one tile for every
        W2V_TILE_INPUTS words. A group grows as long as its nodes fit in one tile, and its inputs
        fill no more tiles than a single full window would.
        """
        cdef const int16_t *before = self.piece.before
        cdef const int16_t *after = self.piece.after
        cdef int room = W2V_TILE_INPUTS * divide_up(2 * self.window + 1, W2V_TILE_INPUTS)
        cdef int centre, at, most, start, stop, nodes, length, last = first + count
        cdef w2v_tile *tile
        while first < last:
            at = centre = self.piece.centres[first]
            start, stop, nodes = centre - before[centre], centre, 0
            most = self.count_fitting(first, 1, last - first, PATH_REPEATS)
            while at < centre + most and at + after[at] - start < room:
                length = self.path_starts[self.words[at] + 1] - self.path_starts[self.words[at]]
                if nodes + length > W2V_TILE_OUTPUTS:
                    break
                if not self.negative:
                    self.predictions += (self.reach_weights[before[at]]
                                         + self.reach_weights[after[at]])
                self.scores += length * (before[at] + after[at])
                stop, nodes, at = at + after[at] + 1, nodes + length, at + 1
            while start < stop:
                tile = self.add_tile(start, min(stop - start, <int>W2V_TILE_INPUTS), 1, 0)
                tile.first_target, tile.targets = centre, at - centre
                start += tile.count
            first += at - centre

    cdef void list_nodes(self) noexcept nogil:
        """Appends the nodes on each centre's path to the outputs, with their labels."""
        cdef int window, position = 0, first = self.positions + self.noise, to = first
        cdef int64_t at, length
        cdef uint32_t word
        cdef const uint32_t *path
        cdef uint32_t *words = self.words
        cdef int16_t *labels = self.piece.labels
        for window in range(self.windows):
            while position <= self.piece.centres[window]:
                self.piece.paths[position] = to
                position += 1
            if window + PATHS_AHEAD < self.windows:
                word = words[self.piece.centres[window + PATHS_AHEAD]]
                __builtin_prefetch(&self.paths[self.path_starts[word]])
                __builtin_prefetch(&self.paths[self.path_starts[word]] + 15)
            word = words[position - 1]
            path = &self.paths[self.path_starts[word]]
            length = self.path_starts[word + 1] - self.path_starts[word]
            for at in range(length):
                words[to + at] = path[at] >> 1 | 1u << NODE_SHIFT
                labels[to + at] = 2 * (path[at] & 1) - 1
            to += length
        for position in range(position, self.positions + 1):
            self.piece.paths[position] = to
        self.nodes = to - first
        self.scores += self.cbow * self.nodes

    cdef void count_steps(self, int weight, int pairs, int targets, int *steps,
                          int *noise) noexcept nogil:
        """Computes how many tiles a group of skip-gram inputs needs, and their noise words.

        The number of noise words has two lower bounds. First, an input must get at least as many
        scores as it would on average in the original word2vec. Second, the noise words divide a
        fixed total weight among them, and none may get a weight above 5/4.

        Args:
            weight: The largest total weight of one input's pairs, in fixed point.
            pairs: That input's number of pairs.
            targets: The number of targets of all the inputs together.
            steps: Receives the number of tiles.
            noise: Receives the number of noise words in each tile, which is even.
        """
        # Rounding the pairs' weights has raised their sum by at most this much.
        cdef int rounded_up = pairs // 2
        cdef int scores = divide_up(<int64_t>(self.negative + 1) * (weight - rounded_up), WHOLE)
        cdef int fewest = divide_up(<int64_t>4 * self.negative * weight, 5 * WHOLE)
        cdef int total = max(scores - pairs, fewest)
        steps[0] = max(divide_up(max(total, targets), STEP_ROWS), divide_up(scores, STEP_WEIGHT))
        noise[0] = 2 * divide_up(total, 2 * steps[0])
