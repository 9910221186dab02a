"""The table of formats for vector files.

A format names its functions, and does not import them, so that `w2v --help` can list the formats
without NumPy.
"""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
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
    is_tensor: bool = False  # The encoder takes a `dtype`.
    words_suffix: str | None = None  # The words are in a file of their own, with this suffix.
    # A folder's first file comes from the encoder, and each other from the function that it names.
    folder: Mapping[str, str] = field(default_factory=dict)
    is_keyless: bool = False  # Its users know a row only by its number.
    check: str | None = None  # This function refuses a way of reading that the format cannot hold.
    check_words: str | None = None  # This function refuses words that the format cannot hold.

    @property
    def uses_model(self) -> bool:
        return self.whole_model or self.with_model


def _tensor(name: str) -> Format:
    """Returns the format of a bare matrix, whose words are beside it."""
    functions = f"matrix_files:{name}", f".{name}", f"matrix_files:recognize_{name}"
    return Format(
        *functions, forbidden="\r", is_tensor=True, words_suffix=WORDS_SUFFIX, is_keyless=True
    )


WORDS_SUFFIX = ".words.txt"
BY_NAME = {
    "bin": Format("binary:encode", ".bin", forbidden=" \r"),
    "text": Format("text:encode_with_header", decimal=True, forbidden=" \t\r"),
    "safetensors": _tensor("safetensors"),  # A model is such a file too, so this is tried first.
    "model": Format("model_file:encode", ".w2v", "model_file:recognize", whole_model=True),
    "npy": _tensor("npy"),
    "glove": Format("text:encode", decimal=True, forbidden="\r", word_test="text:reads_back"),
    "projector": Format(
        "matrix_files:tsv",
        forbidden="\t\r",
        folder={"vectors.tsv": "", "metadata.tsv": "matrix_files:labels"},
        is_keyless=True,
    ),
    "model2vec": Format(
        "model2vec:weights",
        is_tensor=True,
        folder={"model.safetensors": ""}
        | {f"{name}.json": f"model2vec:{name}" for name in ("tokenizer", "config", "modules")},
        check="model2vec:check_reading",
        check_words="model2vec:check_words",
    ),
    "parquet": Format("parquet:encode", ".parquet", "parquet:recognize"),
    "fasttext": Format("fasttext.write:encode", None, "fasttext.read:recognize", with_model=True),
}
NAMES = tuple(BY_NAME)


def function(name: str) -> Callable[..., Any]:
    found: Callable[..., Any] = pkgutil.resolve_name(f"w2vcli.formats.{name}")
    return found
