"""Finds the shift that all words share, as when one era has another style than the next.

Left in, it would put words such as "the" at the top, since their contexts show nothing else.
"""

import numpy as np

from w2vcli.analysis.contrast.slices import is_sampled
from w2vcli.arrays import Floats, Ids, Ints
from w2vcli.csr import CSR

SHUFFLES = 200
MOST_AXES = 0.1  # At most this share of the dimensions is given up.


def shift_axes(documents: CSR, owners: Ints, rows: Ids, table: Floats, seed: int) -> Floats:
    """Returns as rows the axes along which the slices differ more than in any shuffle of them.

    The documents are in the order of their slices. An axis that chance could give is not returned,
    because removing it would bias every word's test.
    """
    sample = np.flatnonzero(is_sampled(owners))
    texts = documents.take(sample).as_rows(rows)
    weights = np.sqrt(np.maximum(texts.lengths, 1), dtype=np.float32)
    weighed = texts.add_rows(table, np.zeros((len(sample), table.shape[1]), np.float32))
    weighed /= weights[:, None]
    sizes = np.bincount(owners[sample])
    starts = np.append(0, sizes.cumsum())

    def deviations(order: Ints) -> Floats:
        sums = np.zeros((len(sizes), table.shape[1]), np.float32)
        CSR(starts, order.astype(np.uint32)).add_rows(weighed, sums)
        means = sums / np.add.reduceat(weights[order], starts[:-1])[:, None]
        centred = means - np.average(means, axis=0, weights=sizes)
        return np.asarray(centred * np.sqrt(sizes)[:, None], np.float32)

    random = np.random.RandomState([seed >> 32, seed % 2**32])
    found: list[Floats] = []
    while len(found) < min(len(sizes) - 1, MOST_AXES * table.shape[1]):
        _, strengths, axes = np.linalg.svd(deviations(np.arange(len(sample))), full_matrices=False)
        shuffled = (deviations(random.permutation(len(sample))) for _ in range(SHUFFLES))
        if any(np.linalg.norm(one, 2) >= strengths[0] for one in shuffled):
            break
        found.append(axes[0])
        weighed -= np.outer(weighed @ axes[0], axes[0])
    return np.array(found, np.float32).reshape(-1, table.shape[1])
