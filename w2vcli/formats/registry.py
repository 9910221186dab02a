"""The table of formats for vector files.

A format names its functions, and does not import them, so that `w2v --help` can list the formats
without NumPy.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Format:
    """How one format is written and read."""

    encoder: str  # The encoder yields the bytes of the file.
    suffix: str | None = None
    # The reader returns what a file holds, or None if the file starts in another way. The word2vec
    # formats have no magic number, and are tried last.
    reader: str | None = None
    whole_model: bool = False  # The encoder takes a model in place of vectors.
    with_model: bool = False  # The encoder also writes some of the vectors' model.
    decimal: bool = False  # The encoder can write the original's six decimals.
    forbidden: str = ""  # No word may contain these characters.
    word_test: str | None = None  # This function says whether any other word can be read back.
    # The words may have a file of their own: one with this suffix, or the second of a folder.
    words_suffix: str | None = None
    folder: tuple[str, str] | None = None
    words_encoder: str = "text:word_lines"

    @property
    def uses_model(self) -> bool:
        return self.whole_model or self.with_model

    @property
    def is_two_files(self) -> bool:
        return bool(self.words_suffix or self.folder)


PROJECTOR_FILES = ("vectors.tsv", "metadata.tsv")
BY_NAME = {
    "bin": Format("binary:encode", ".bin", forbidden=" \r"),
    "text": Format("text:encode_with_header", decimal=True, forbidden=" \t\r"),
    "model": Format("model_file:encode", ".w2v", "model_file:recognize", whole_model=True),
    "npy": Format("matrix_files:npy", ".npy", forbidden="\r", words_suffix=".words.txt"),
    "glove": Format("text:encode", decimal=True, forbidden="\r", word_test="text:reads_back"),
    "projector": Format(
        "matrix_files:tsv",
        forbidden="\t\r",
        folder=PROJECTOR_FILES,
        words_encoder="matrix_files:labels",
    ),
    "parquet": Format("parquet:encode", ".parquet", "parquet:recognize"),
    "fasttext": Format("fasttext.write:encode", None, "fasttext.read:recognize", with_model=True),
}
NAMES = tuple(BY_NAME)


def function(name: str) -> Callable[..., Any]:
    found: Callable[..., Any] = pkgutil.resolve_name(f"w2vcli.formats.{name}")
    return found
