"""Writes a static model for model2vec and sentence-transformers, which embeds as `embed` does.

Those take the plain mean of their tokens' rows, so the rows carry the SIF weights. The tokenizer of
`prose` is made from the rules in `config/prose.py`. That of `words` repeats the steps of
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
BRIDGE, HEBREW_BRIDGE = "\u00b7\u05f4", "\"'"
WHITE_SPACE = re.compile(r"[\s\ufeff]")  # The tokenizer splits a text at each of these.
Step = dict[str, Any]


def check_reading(reading: Reading) -> None:
    unfit = {
        "`tokenize='chinese'`": reading.tokenize == "chinese",
        "`phrases`": reading.phrases,
        "a `separator`": reading.separator,
    }
    for option in filter(unfit.get, unfit):
        raise W2VError(
            f"this model reads text with {option}, which model2vec's tokenizer cannot follow; "
            "train on text that is prepared beforehand, or write a .safetensors"
        )


def check_words(words: list[str]) -> None:
    for word in filter(WHITE_SPACE.search, words):
        raise W2VError(
            f"{word!r} contains white space, so model2vec's tokenizer would split it and use the "
            "vectors of its parts; put _ in place of the white space in the data, or write a "
            ".safetensors"
        )


def weights(vectors: Vectors, dtype: str) -> Iterator[bytes]:
    """Yields a row for each word, and then one of zeros for all unknown words."""
    if vectors.subwords:
        warn("model2vec has no n-grams, so it skips the unseen words that embed knows by spelling")
    yield tensors.header({}, {TENSOR: (dtype, (len(vectors) + 1, vectors.size))})
    weighting = SifWeighting(vectors)
    for rows in row_slices(len(vectors), vectors.size):
        yield as_bytes(weighting.rows_of(vectors.words[rows]), dtype)
    yield np.zeros(vectors.size, dtype).tobytes()


def tokenizer(vectors: Vectors) -> Iterator[bytes]:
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
    shape = {"model_type": "model2vec", "hidden_dim": vectors.size}
    return _json(shape | {"normalize": False, "max_length": None})  # No text is cut short.


def modules(vectors: Vectors) -> Iterator[bytes]:
    kind = "sentence_transformers.models.StaticEmbedding"
    return _json([{"idx": 0, "name": "0", "path": ".", "type": kind}])


def _steps(reading: Reading) -> list[Step]:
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
    """Matches what the rules of prose drop, and the empty place at the end of each token."""
    rules = (
        f"(?:{rule.pattern})(?={rule.before})" + (r"\K" if rule.keeps else "")
        for rule in prose.RULES
    )
    return "|".join([*rules, r"\S"])


def _loose_bridge(bridges: str, letter: str) -> str:
    """Matches a bridge that does not stand between two letters. The first may have a mark."""
    return f"(?<!{letter})(?<!{letter}[{MARK}])[{bridges}]|[{bridges}](?!{letter})"


def _replace(pattern: str, content: str) -> Step:
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}


def _json(document: object) -> Iterator[bytes]:
    yield json.dumps(document, ensure_ascii=False).encode()
