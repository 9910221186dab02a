"""Builds the training loop's tables for subsampling, noise words and paths in the Huffman tree.

In the formulas, k is the number of noise words for a prediction, and q is a word's probability in
the noise distribution.
"""

from dataclasses import dataclass

import numpy as np

from w2vcli._native.train.distributions import alias_table, huffman_paths
from w2vcli.basics.arrays import Doubles, Floats, Ids, Ints
from w2vcli.config.settings import Settings
from w2vcli.model.vocabulary import Vocabulary

CERTAIN = 2**31  # This integer stands for the probability 1.
# Each pair is a vocabulary size, and the default `noise_sharing` from that size on.
_SHARING_FROM = ((0, 1), (10_000, 2), (20_000, 4), (40_000, 8))


@dataclass
class Distributions:
    """The tables from which the native code subsamples tokens and picks the outputs to score.

    Attributes:
        keep: The probability that subsampling keeps a token, times CERTAIN. The first entry is for
            an out-of-vocabulary token, and the second entry for a line end. The words follow, and
            the last entry also applies to all later words.
        alias: The alias table from which noise words are drawn.
        noise_offsets: -log(k q) for each word, which NCE adds to the dot product.
        path_starts: Where each word's path starts in `paths`.
        paths: All words' paths in the Huffman tree. An entry is twice an inner node's row, plus the
            branch that the path takes.
        most_outputs: The largest number of outputs that one prediction scores.
        mean_outputs: The mean of that number over the vocabulary.
        kept: Each word's count after subsampling, divided by the total count before it.
    """

    keep: Ids
    alias: Ids
    noise_offsets: Floats
    path_starts: Ints
    paths: Ids
    most_outputs: int
    mean_outputs: float
    kept: Floats

    def as_noise(self) -> Floats:
        """Returns how often each word is drawn as a noise word, per token of the corpus.

        Each token that subsampling keeps is assumed to draw k noise words.
        """
        # NumPy's exp of a float32 rounds differently on each instruction set.
        expected = np.exp(-self.noise_offsets, dtype=np.float64).astype(np.float32)
        drawn: Floats = self.kept.sum() * expected
        return drawn

    def by_node(self, by_word: Floats | Doubles) -> Doubles:
        """Returns, for each inner node of the Huffman tree, the sum of `by_word` over its words."""
        on_path = np.repeat(by_word, np.diff(self.path_starts))
        return np.bincount(self.paths >> 1, on_path).astype(np.float64)


def distributions_of(
    settings: Settings, text: Vocabulary, tree_counts: Ints, noise_counts: Ints | None = None
) -> Distributions:
    """Builds the tables for a run.

    Args:
        settings: The run's settings.
        text: The counts for subsampling.
        tree_counts: The counts from which the Huffman tree is built.
        noise_counts: The counts for the noise distribution. The default is the counts in `text`.
    """
    noise_counts = text.counts if noise_counts is None else noise_counts
    starts, paths = np.zeros(1, np.int64), np.zeros(0, np.uint32)
    most = settings.negative + 1 if settings.traits.noise else 0
    mean = float(most)
    if settings.traits.tree:
        starts, paths = tree_paths(tree_counts)
        most += int(np.diff(starts).max())
        mean += len(paths) / len(tree_counts)
    if settings.traits.dense:
        mean = most = len(text)
    return Distributions(
        keep_thresholds(text, settings.sample),
        _noise_cells(noise_distribution(noise_counts, settings.noise_power)),
        -log_noise(noise_counts, settings),
        starts,
        paths,
        most,
        mean,
        kept_shares(text, settings.sample).astype(np.float32),
    )


def usual_sharing(settings: Settings, counts: Ints) -> int:
    """Returns the default `noise_sharing`: how many windows share one draw of noise words.

    The default grows with the vocabulary. With more words, sharing costs less accuracy, and saves
    more time, because the noise words' rows are less often in the CPU cache.
    """
    # With `tie`, sharing costs accuracy, because a noise word's row is also its input vector.
    if settings.tie or not settings.traits.noise:
        return 1
    words = np.count_nonzero(counts)
    return max(sharing for fewest, sharing in _SHARING_FROM if words >= fewest)


def _noise_cells(probabilities: Doubles) -> Ids:
    """Returns the alias table over runs of equally likely words, as noise.pxd reads it."""
    starts = np.flatnonzero(np.diff(probabilities, prepend=-1))
    runs = np.column_stack([starts, np.diff(starts, append=len(probabilities))])
    shares, aliases = alias_table(probabilities[starts] * runs[:, 1]).T
    return np.column_stack([shares, runs, runs[aliases]]).astype(np.uint32, order="C")


def keep_probabilities(vocabulary: Vocabulary, sample: float) -> Doubles:
    """Returns the probability that subsampling keeps a token of each word.

    The formula is the original word2vec's, in which line ends count toward the number of tokens.
    """
    if sample == 0:
        return np.ones(len(vocabulary))
    total = int(vocabulary.counts.sum()) + vocabulary.lines
    ratio: Doubles = min(sample, 1.0) * total / np.maximum(vocabulary.counts, 1)
    return np.minimum(1, np.sqrt(ratio) + ratio)


def keep_thresholds(vocabulary: Vocabulary, sample: float) -> Ids:
    """Returns `Distributions.keep`. The rare words, which are always kept, share the last entry."""
    chances = np.append([0, 1], keep_probabilities(vocabulary, sample))
    needed: Doubles = chances[: np.flatnonzero(chances < 1)[-1] + 2]
    return (needed * CERTAIN).astype(np.uint32)


def kept_shares(vocabulary: Vocabulary, sample: float) -> Doubles:
    """Returns each word's count after subsampling, divided by the total count before it."""
    kept: Doubles = vocabulary.counts * keep_probabilities(vocabulary, sample)
    return kept / int(vocabulary.counts.sum())


def tree_paths(counts: Ints) -> tuple[Ints, Ids]:
    """Builds the Huffman tree, and returns the `path_starts` and `paths` of `Distributions`."""
    return huffman_paths(np.maximum(counts, 1))  # Counts of 0 would make one long chain.


def log_noise(counts: Ints, settings: Settings) -> Floats:
    """Returns log(k q), where k q is each word's expected count in one draw of noise words."""
    expected = max(settings.negative, 1) * noise_distribution(counts, settings.noise_power)
    return np.log(np.maximum(expected, 1e-30)).astype(np.float32)


def noise_distribution(counts: Ints, power: float) -> Doubles:
    """Returns probabilities in proportion to count^power. A count of 0 always gets 0."""
    seen = counts > 0
    logs = np.log(counts[seen])
    weights = np.zeros(len(counts))
    with np.errstate(over="ignore"):
        weights[seen] = np.exp(power * (logs - (logs.max() if power > 0 else logs.min())))
    return weights / float(weights.sum())
