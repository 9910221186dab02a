"""Builds the alias table for drawing noise words, and the paths of the Huffman tree."""

import numpy as np

from libc.stdint cimport int64_t, uint32_t


def alias_table(probabilities):
    """Builds a table for drawing from a discrete distribution by the alias method.

    A draw picks a row of the table, called a cell, uniformly at random. The draw then gives either
    the cell's own index or the cell's alias.

    Args:
        probabilities: A float64 array that sums to 1.

    Returns:
        A uint32 array with a row for each probability. A row holds the chance that the cell gives
        its own index, out of 2^32, and then the cell's alias.
    """
    cdef double[::1] mass = probabilities * len(probabilities)
    cdef Py_ssize_t words = mass.shape[0], cell, small = 0, large = words
    cdef uint32_t[:, ::1] table = np.empty((words, 2), np.uint32)
    # This holds two stacks. Cells with a mass below 1 are pushed from the left, and the other cells
    # from the right.
    cdef uint32_t[::1] stacks = np.empty(words, np.uint32)
    cdef uint32_t donor
    for cell in range(words):
        table[cell, 0], table[cell, 1] = 0, cell
        if mass[cell] < 1:
            stacks[small] = cell
            small += 1
        else:
            large -= 1
            stacks[large] = cell
    while small and large < words:
        small -= 1
        cell, donor = stacks[small], stacks[large]
        table[cell, 0], table[cell, 1] = <uint32_t>(mass[cell] * 4294967296.0), donor
        mass[donor] = (mass[donor] + mass[cell]) - 1
        if mass[donor] < 1:
            large += 1
            stacks[small] = donor
            small += 1
    return np.asarray(table)


def huffman_paths(counts):
    """Builds the Huffman tree of the word counts, and returns each word's path from the root.

    Node 0 is the root. The same counts must always give the same tree, because stored models rely
    on that.

    Returns:
        The arrays `starts` and `paths`. The path of word i is `paths[starts[i]:starts[i + 1]]`.
        Each step of a path is 2 * node + label, where the label, 0 or 1, is the branch taken.
    """
    cdef Py_ssize_t words = len(counts), leaf = 0, inner = words, made, child, word, at
    cdef Py_ssize_t root = 2 * words - 2
    cdef int64_t[::1] rarest_first = np.argsort(-counts, kind="stable")[::-1].astype(np.int64)
    cdef int64_t[::1] weight = np.concatenate([counts, np.zeros(words - 1, np.int64)])
    # Each leaf and each inner node has the step that leads to it from its parent.
    cdef uint32_t[::1] step = np.zeros(root + 1, np.uint32)
    depths = np.zeros(root + 1, np.int64)
    cdef int64_t[::1] depth = depths
    cdef int label

    # Inner nodes are created in order of increasing weight. So the lightest node is always at the
    # front of one of two queues, the leaves or the inner nodes, and no heap is needed.
    for made in range(words, root + 1):
        for label in range(2):
            if leaf < words and (inner == made or weight[rarest_first[leaf]] <= weight[inner]):
                child = rarest_first[leaf]
                leaf += 1
            else:
                child = inner
                inner += 1
            weight[made] += weight[child]
            step[child] = 2 * (root - made) + label
    for child in range(root - 1, -1, -1):
        depth[child] = depth[root - (step[child] >> 1)] + 1

    cdef int64_t[::1] starts = np.concatenate([[0], np.cumsum(depths[:words])])
    cdef uint32_t[::1] paths = np.empty(starts[words], np.uint32)
    for word in range(words):
        child = word
        for at in range(starts[word + 1] - 1, starts[word] - 1, -1):
            paths[at] = step[child]
            child = root - (step[child] >> 1)
    return np.asarray(starts), np.asarray(paths)
