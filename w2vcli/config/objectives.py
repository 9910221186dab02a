"""The training objectives. Other code tests an objective's traits instead of its name."""

from dataclasses import dataclass

from w2vcli.config import limits


@dataclass(frozen=True)
class Objective:
    """The traits of one objective.

    Attributes:
        noise: The model learns to tell the target word from sampled noise words.
        tree: The model predicts the target's path in the Huffman tree (hierarchical softmax).
        dense: The model scores every word, and takes the full softmax.
        normalizer: As in noise-contrastive estimation (NCE), the model learns a single scalar,
            which is added to all scores. Also, log(k q) is subtracted from a word's score, where k
            is the number of noise words and q is the probability of drawing that word as noise.
        compares_texts: The model trains the mean vectors of whole texts, and predicts no words.
        most_words: The largest vocabulary that the objective accepts.
    """

    noise: bool = False
    tree: bool = False
    dense: bool = False
    normalizer: bool = False
    compares_texts: bool = False
    most_words: int = limits.MOST_WORDS

    @property
    def has_outputs(self) -> bool:
        """Whether each word has an output vector."""
        return self.noise or self.dense

    @property
    def learns_pmi(self) -> bool:
        """Whether a dot product estimates the shifted pointwise mutual information (PMI).

        Otherwise the dot product of an input x and an output y estimates log P(y|x).
        """
        return self.noise and not self.normalizer


BY_NAME = {
    "negative": Objective(noise=True),
    "hs": Objective(tree=True),
    "hs+negative": Objective(noise=True, tree=True),
    "nce": Objective(noise=True, normalizer=True),
    "softmax": Objective(dense=True, most_words=limits.MOST_SOFTMAX_WORDS),
    "contrastive": Objective(compares_texts=True),
}
