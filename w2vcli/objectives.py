"""The objectives. The rest of the package asks for their traits, and never for their names."""

from dataclasses import dataclass

from w2vcli import limits


@dataclass(frozen=True)
class Objective:
    noise: bool = False  # tells the target from sampled words
    tree: bool = False  # walks the target's Huffman path
    dense: bool = False  # scores every word, and takes the softmax
    normalizer: bool = False  # adds one learned number, less log(k q), to each score
    most_words: int = limits.MOST_WORDS

    @property
    def has_outputs(self) -> bool:
        """Whether each word has an output vector."""
        return self.noise or self.dense

    @property
    def learns_pmi(self) -> bool:
        """Whether a dot product estimates the shifted PMI, and not log P(y|x)."""
        return self.noise and not self.normalizer


BY_NAME = {
    "negative": Objective(noise=True),
    "hs": Objective(tree=True),
    "hs+negative": Objective(noise=True, tree=True),
    "nce": Objective(noise=True, normalizer=True),
    "softmax": Objective(dense=True, most_words=limits.MOST_SOFTMAX_WORDS),
}
