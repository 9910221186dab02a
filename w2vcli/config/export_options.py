"""The options of `export`, in the order in which they are applied."""

from dataclasses import dataclass
from typing import Any

from w2vcli.config import checks
from w2vcli.config.defaults import DTYPES, MATRICES, SERVING_MATRICES
from w2vcli.config.options import check_all, option, switch
from w2vcli.errors import SettingsError


@dataclass(frozen=True)
class ExportOptions:
    """Which vectors to export, and how to transform and shrink them.

    `words` is the path of a word list or, from Python, also a list of words.
    """

    matrix: str | None = option(
        None,
        "Which of a model's vectors to export: the input vectors ('in'), the output vectors "
        "('out') or their 'sum'. To let a vector database rank items as predict does, index the "
        "'next' vectors, and query by inner product with a weighted mean of 'history' vectors.",
        choices=MATRICES + SERVING_MATRICES,
        shown="the choice that was made in training",
    )
    morphology: bool = switch(
        "Learn the language's affixes, and improve each word's vector with the vectors of its "
        "other forms, such as walks and walked."
    )
    top: int | None = option(
        None,
        "Keep this many of the most frequent words. If the file has no counts, keep its first "
        "words.",
        1,
    )
    words: Any = option(
        None, "Keep only the words of this list, in the list's order.", path="input"
    )
    missing: str | None = option(
        None,
        "What to do with a line of the word list that has no vector: 'skip' the line, or write a "
        "row of 'zeros', so that row n belongs to line n.",
        choices=("skip", "zeros"),
    )
    case_sensitive: bool = switch("Match the words of the word list case-sensitively.")
    center: bool = switch(
        "Subtract the mean vector, which is weighted by the words' counts if there are any."
    )
    size: int | None = option(None, "Reduce the vectors to this many principal components.", 1)
    whiten: bool = switch(
        "Centre the vectors, and transform them so that their covariance matrix is the identity."
    )
    normalize: bool = switch("Scale each vector to length 1.")
    buckets: int | None = option(
        None,
        "How many rows of character n-grams a small model keeps for out-of-vocabulary words. 0 "
        "keeps none.",
        0,
        shown="all; with `top` or `words`, 2 for each remaining word",
    )
    dtype: str | None = option(
        None,
        "The data type of a small model's values: 'float32', 'float16' or 'int8'. 'float16' also "
        "works for .npy, .safetensors and model2vec outputs.",
        choices=DTYPES,
    )

    def __post_init__(self) -> None:
        check_all(self)
        checks.needs("missing", self.missing, "words", self.words is not None)
        if self.morphology and self.matrix in SERVING_MATRICES:
            raise SettingsError(
                f"`morphology` cannot be combined with `matrix={self.matrix!r}`, because the "
                "inner products would then no longer rank items as predict does"
            )

    @property
    def is_linear(self) -> bool:
        """Whether the vectors are left uncentred, unwhitened and unnormalised."""
        return not (self.center or self.whiten or self.normalize)
