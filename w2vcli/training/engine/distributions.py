"""What the training loop looks up for each word: its subsampling, its noise and its tree path."""

from dataclasses import dataclass

import numpy as np

from w2vcli._native.train.distributions import alias_table, huffman_paths
from w2vcli.basics.arrays import Doubles, Floats, Ids, Ints
from w2vcli.config.settings import Settings
from w2vcli.model.vocabulary import Vocabulary

CERTAIN = 2**31
_SHARING_FROM = ((0, 1), (10_000, 2), (20_000, 4), (40_000, 8))


@dataclass
class Distributions:
    """The arrays that the planners draw from."""

    keep: Ids  # The chance to keep a token, out of CERTAIN: an unknown word, a line end, each word.
    alias: Ids
    noise_offsets: Floats  # NCE adds this to a dot product: -log(k q).
    path_starts: Ints
    paths: Ids
    most_outputs: int  # One prediction scores at most this many outputs.
    mean_outputs: float
    kept: Floats  # Each word's share of all tokens, counting only those that subsampling keeps.

    def as_noise(self) -> Floats:
        """Returns how often each word is drawn as noise, if each kept token makes one draw."""
        # NumPy's exp of a float32 rounds differently on each instruction set.
        expected = np.exp(-self.noise_offsets, dtype=np.float64).astype(np.float32)
        drawn: Floats = self.kept.sum() * expected
        return drawn

    def by_node(self, by_word: Floats | Doubles) -> Doubles:
        """Adds up, for each node of the tree, a number of each word below it."""
        on_path = np.repeat(by_word, np.diff(self.path_starts))
        return np.bincount(self.paths >> 1, on_path).astype(np.float64)


def distributions_of(
    settings: Settings, text: Vocabulary, tree_counts: Ints, noise_counts: Ints | None = None
) -> Distributions:
    """Subsampling follows the counts in `text`, and by default so does the noise."""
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
    """Returns how many windows share a draw of noise by default.

    The more words there are, the less one draw matters, and the more it costs to fetch its rows.
    """
    if settings.tie or not settings.traits.noise:  # A tied noise row is also the word's own vector.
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
    """Returns the original's subsampling. As there, line ends count toward the total."""
    if sample == 0:
        return np.ones(len(vocabulary))
    total = int(vocabulary.counts.sum()) + vocabulary.lines
    ratio: Doubles = min(sample, 1.0) * total / np.maximum(vocabulary.counts, 1)
    return np.minimum(1, np.sqrt(ratio) + ratio)


def keep_thresholds(vocabulary: Vocabulary, sample: float) -> Ids:
    """Returns the `keep` of `Distributions`. The rare words at its end share one entry."""
    chances = np.append([0, 1], keep_probabilities(vocabulary, sample))
    needed: Doubles = chances[: np.flatnonzero(chances < 1)[-1] + 2]
    return (needed * CERTAIN).astype(np.uint32)


def kept_shares(vocabulary: Vocabulary, sample: float) -> Doubles:
    """Returns each word's share of all tokens, counting only those that subsampling keeps."""
    kept: Doubles = vocabulary.counts * keep_probabilities(vocabulary, sample)
    return kept / int(vocabulary.counts.sum())


def tree_paths(counts: Ints) -> tuple[Ints, Ids]:
    return huffman_paths(np.maximum(counts, 1))  # Counts of 0 would make one long chain.


def log_noise(counts: Ints, settings: Settings) -> Floats:
    """Returns log(k q), where k q is how often each word is expected in one draw of noise."""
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
