"""The training objectives. Other code asks for an objective's traits, and never for its name."""

from dataclasses import dataclass

from w2vcli.config import limits


@dataclass(frozen=True)
class Objective:
    """The traits of one objective."""

    noise: bool = False  # It tells the target from sampled noise words.
    tree: bool = False  # It walks the target's path in the Huffman tree.
    dense: bool = False  # It scores every word, and takes the softmax.
    normalizer: bool = False  # It adds one learned number to each score, and subtracts log(k q).
    compares_texts: bool = False  # It trains the mean vectors of texts, and predicts no word.
    most_words: int = limits.MOST_WORDS

    @property
    def has_outputs(self) -> bool:
        """Whether each word has an output vector."""
        return self.noise or self.dense

    @property
    def learns_pmi(self) -> bool:
        """Whether a dot product estimates the shifted PMI. Otherwise it estimates log P(y|x)."""
        return self.noise and not self.normalizer


BY_NAME = {
    "negative": Objective(noise=True),
    "hs": Objective(tree=True),
    "hs+negative": Objective(noise=True, tree=True),
    "nce": Objective(noise=True, normalizer=True),
    "softmax": Objective(dense=True, most_words=limits.MOST_SOFTMAX_WORDS),
    "contrastive": Objective(compares_texts=True),
}
