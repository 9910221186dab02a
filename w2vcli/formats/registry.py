"""The table of formats for vector files.

The table refers to functions by strings such as "binary:encode", and does not import them, so that
`w2v --help` can list the formats without importing NumPy.
"""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Format:
    """How one format is written and read.

    Each function is given as a "module:name" string, which `function` below imports.

    Attributes:
        encoder: The function that takes the vectors and yields the bytes of the file.
        suffix: The file suffix that selects this format for an output.
        reader: The function that takes an `Opened` file and returns its vectors, or None if the
            file has another format. The word2vec and GloVe formats have no magic number and so no
            reader here: `detect.py` tries them last.
        whole_model: Whether the encoder takes a model in place of vectors.
        with_model: Whether the encoder takes vectors, but also uses `vectors.model` if there is
            one. For example, a fastText file includes the model's output vectors.
        decimal: Whether the encoder takes `fixed`, for the original word2vec tool's six decimals.
        forbidden: The characters that no word may contain. Saving replaces them with underscores.
        word_test: A function that returns whether a word would be read back unchanged. A word that
            fails the test gets underscores in place of its white space.
        is_tensor: Whether the encoder takes a `dtype`.
        words_suffix: The suffix of the separate words file, if the format has one.
        folder: For a format that is a folder, each file's name and the function that encodes the
            file. The first file is encoded by `encoder`, so its entry is an empty placeholder.
        is_keyless: Whether the matrix file has no words, so that other programs find a row only by
            its index. In an export of a word list, row i must then belong to line i of the list.
        check: A function that takes the model's corpus options (a `Reading`), and raises W2VError
            if the format's tokenizer cannot reproduce them.
        check_words: A function that raises W2VError for words that the format cannot hold.
    """

    encoder: str
    suffix: str | None = None
    reader: str | None = None
    whole_model: bool = False
    with_model: bool = False
    decimal: bool = False
    forbidden: str = ""
    word_test: str | None = None
    is_tensor: bool = False
    words_suffix: str | None = None
    folder: Mapping[str, str] = field(default_factory=dict)
    is_keyless: bool = False
    check: str | None = None
    check_words: str | None = None

    @property
    def uses_model(self) -> bool:
        """Whether writing this format uses the model, and not only the word vectors."""
        return self.whole_model or self.with_model


def _tensor(name: str) -> Format:
    """Returns the format for a bare matrix, whose words are in a separate words file."""
    functions = f"matrix_files:{name}", f".{name}", f"matrix_files:recognize_{name}"
    return Format(
        *functions, forbidden="\r", is_tensor=True, words_suffix=WORDS_SUFFIX, is_keyless=True
    )


WORDS_SUFFIX = ".words.txt"
BY_NAME = {
    "bin": Format("binary:encode", ".bin", forbidden=" \r"),
    "text": Format("text:encode_with_header", decimal=True, forbidden=" \t\r"),
    # A .w2v is a safetensors file too, and its reader refuses all other safetensors files. So this
    # entry must come before "model".
    "safetensors": _tensor("safetensors"),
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
    """Imports and returns a function of this package, given a name such as "binary:encode"."""
    found: Callable[..., Any] = pkgutil.resolve_name(f"w2vcli.formats.{name}")
    return found
