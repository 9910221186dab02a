"""Exports a static embedding model for model2vec and sentence-transformers.

The exported model gives a text the same embedding as w2v's `embed`. Those libraries take the plain
mean of the tokens' vectors, so the SIF (smooth inverse frequency) weighting of `model/sif.py` is
applied to each vector before it is exported.

The exported tokenizer must split text as w2v does. For `tokenize="prose"`, the tokenizer is
generated from the rules in `config/prose.py`. For `tokenize="words"`, it repeats the steps of
`corpus/text/tokenizers.py` as regular expressions.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from w2vcli.basics.arrays import row_slices
from w2vcli.config import prose
from w2vcli.config.reading import Reading
from w2vcli.errors import W2VError, warn
from w2vcli.formats import tensors
from w2vcli.formats.matrix_files import TENSOR, as_bytes
from w2vcli.model.sif import SifWeighting
from w2vcli.model.vectors import Vectors

JOINER = "\u200c\u200d\u180e"
MARK = r"\p{Mn}\p{Mc}" + "\u05f3"
LETTER = "[\\p{L}&&[^\u0e00-\u0eff\u3040-\u9fff]]"
HEBREW = "[\u05d0-\u05f2]"
# A bridge is punctuation that is part of a word only between two letters, as in col·lecció.
BRIDGE, HEBREW_BRIDGE = "\u00b7\u05f4", "\"'"
WHITE_SPACE = re.compile(r"[\s\ufeff]")  # The tokenizer splits text at each of these characters.
Step = dict[str, Any]


def check_reading(reading: Reading) -> None:
    """Raises W2VError if model2vec's tokenizer cannot reproduce the model's corpus options."""
    unfit = {
        "`tokenize='chinese'`": reading.tokenize == "chinese",
        "`phrases`": reading.phrases,
        "a `separator`": reading.separator,
    }
    for option in filter(unfit.get, unfit):
        raise W2VError(
            f"this model reads text with {option}, which model2vec's tokenizer cannot follow; "
            "train on text that is already tokenized, or write a .safetensors"
        )


def check_words(words: list[str]) -> None:
    """Raises W2VError if a word contains white space, at which the tokenizer would split it."""
    for word in filter(WHITE_SPACE.search, words):
        raise W2VError(
            f"{word!r} contains white space, so model2vec's tokenizer would split it and use the "
            "vectors of its parts; put _ in place of the white space in the data, or write a "
            ".safetensors"
        )


def weights(vectors: Vectors, dtype: str) -> Iterator[bytes]:
    """Yields the bytes of model.safetensors: a row for each word, and zeros for the unknown token.

    Warns if the vectors have n-grams, which the export loses. Raises W2VError if a value is too
    large for `dtype`.
    """
    if vectors.subwords:
        warn(
            "model2vec has no n-grams, so it skips out-of-vocabulary words; a text with such words "
            "is embedded differently by w2v embed, which builds their vectors from n-grams"
        )
    yield tensors.header({}, {TENSOR: (dtype, (len(vectors) + 1, vectors.size))})
    weighting = SifWeighting(vectors)
    for rows in row_slices(len(vectors), vectors.size):
        yield as_bytes(weighting.rows_of(vectors.words[rows]), dtype)
    yield np.zeros(vectors.size, dtype).tobytes()


def tokenizer(vectors: Vectors) -> Iterator[bytes]:
    """Yields the bytes of tokenizer.json, in the format of Hugging Face's tokenizers library."""
    unknown = "[UNK]"
    while unknown in vectors.index:
        unknown += " "
    vocabulary = vectors.index | {unknown: len(vectors)}
    return _json(
        {
            "version": "1.0",
            "added_tokens": [],
            "normalizer": {"type": "Sequence", "normalizers": _steps(vectors.reading)},
            "pre_tokenizer": {"type": "WhitespaceSplit"},
            "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": unknown},
        }
    )


def config(vectors: Vectors) -> Iterator[bytes]:
    """Yields the bytes of config.json, which model2vec reads."""
    shape = {"model_type": "model2vec", "hidden_dim": vectors.size}
    # Without a max_length, long texts are not truncated.
    return _json(shape | {"normalize": False, "max_length": None})


def modules(vectors: Vectors) -> Iterator[bytes]:
    """Yields the bytes of modules.json, which sentence-transformers reads."""
    kind = "sentence_transformers.models.StaticEmbedding"
    return _json([{"idx": 0, "name": "0", "path": ".", "type": kind}])


def _steps(reading: Reading) -> list[Step]:
    """Returns the normalizer steps that rewrite text so that only white space separates tokens."""
    steps = [{"type": reading.unicode.upper()}] if reading.unicode else []
    if reading.dotless_i:
        steps += [_replace("I\u0307", "İ"), _replace("I", "ı")]
    steps.append(_replace("[\x1c-\x1f\ufeff]", " "))
    if reading.tokenize == "words":
        invisible = f"[\\p{{Cf}}&&[^{JOINER}\u200b]]|[\ufe00-\ufe0f\U000e0100-\U000e01ef]"
        steps += [
            _replace(invisible, ""),
            _replace(f"[^\\p{{L}}\\p{{N}}{MARK}{JOINER}{BRIDGE}{HEBREW_BRIDGE}]", " "),
            _replace(_loose_bridge(BRIDGE, LETTER), " "),
            _replace(_loose_bridge(HEBREW_BRIDGE, HEBREW), " "),
            _replace(f"(?<![^ ])[{MARK}{JOINER}]+|(?<![{JOINER}])[{JOINER}]+(?![^ ])", ""),
        ]
    if reading.tokenize == "prose":
        steps += [_replace(*step) for step in prose.ESCAPES]
        steps += [_replace(r"\z", " "), _replace(_between_tokens(), " ")]
    if reading.lowercase:
        final_sigma = _replace(
            r"\p{Cased}\p{Case_Ignorable}*\KΣ(?!\p{Case_Ignorable}*\p{Cased})", "ς"
        )
        steps += [final_sigma, {"type": "Lowercase"}, _replace("i\u0307", "i")]
    if reading.tokenize == "prose":
        steps += [*(_replace(*step) for step in prose.SPELLINGS), {"type": "NFC"}]
    return steps


def _between_tokens() -> str:
    """Returns a regex that matches wherever `tokenize="prose"` needs a space between tokens.

    The regex matches any text that the tokenizer drops. It also matches the empty string at the end
    of each token.
    """
    rules = (
        f"(?:{rule.pattern})(?={rule.before})" + (r"\K" if rule.keeps else "")
        for rule in prose.RULES
    )
    return "|".join([*rules, r"\S"])


def _loose_bridge(bridges: str, letter: str) -> str:
    """Returns a regex for a bridge that is not between two letters.

    The letter before the bridge may have a combining mark.
    """
    return f"(?<!{letter})(?<!{letter}[{MARK}])[{bridges}]|[{bridges}](?!{letter})"


def _replace(pattern: str, content: str) -> Step:
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}


def _json(document: object) -> Iterator[bytes]:
    yield json.dumps(document, ensure_ascii=False).encode()
