"""The options of `export`, in the order of their steps."""

from dataclasses import dataclass
from typing import Any

from w2vcli.config import checks
from w2vcli.config.defaults import DTYPES, MATRICES, SERVING_MATRICES
from w2vcli.config.options import check_all, option, switch
from w2vcli.errors import SettingsError


@dataclass(frozen=True)
class ExportOptions:
    """From Python, `words` may also be a list."""

    matrix: str | None = option(
        None,
        "A model's inputs, outputs or their sum; or 'history' and 'next', which rank as predict.",
        choices=MATRICES + SERVING_MATRICES,
        shown="as trained",
    )
    morphology: bool = switch("Let the forms of a word share what they have learned.")
    top: int | None = option(None, "Keep this many of the most frequent words.", 1)
    words: Any = option(None, "Keep only the words of this list, in its order.", path="input")
    missing: str | None = option(
        None, "With zeros, row n is line n of --words, known or not.", choices=("skip", "zeros")
    )
    case_sensitive: bool = switch("Tell upper from lower case in the list.")
    center: bool = switch("Subtract the mean vector.")
    size: int | None = option(None, "Keep this many principal components.", 1)
    whiten: bool = switch("Centre, and make the covariance the identity.")
    normalize: bool = switch("Scale each vector to length 1.")
    buckets: int | None = option(
        None, "How many n-gram rows a small model keeps.", 0, shown="all; after a cut, 2 a word"
    )
    dtype: str | None = option(None, "How a small model or a tensor stores values.", choices=DTYPES)

    def __post_init__(self) -> None:
        check_all(self)
        checks.needs("missing", self.missing, "words", self.words is not None)
        if self.morphology and self.matrix in SERVING_MATRICES:
            raise SettingsError(f"`morphology` would spoil the scores of `matrix={self.matrix!r}`")

    @property
    def is_linear(self) -> bool:
        return not (self.center or self.whiten or self.normalize)
