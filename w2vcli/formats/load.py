"""Loads a model or a vector file. The format is detected from the contents, not from the suffix."""

import os
import re
from pathlib import Path

from w2vcli.config.reading import UTF8, Decoding
from w2vcli.errors import W2VError, warn
from w2vcli.files.inputs import name_of
from w2vcli.files.magic_numbers import refuse_other_kinds
from w2vcli.formats import detect, registry, text
from w2vcli.formats.opened import Opened, opened
from w2vcli.model.vectors import Vectors

HIDDEN = re.compile(r"(^|/)[._]")


def load(
    path: str, decoding: Decoding = UTF8, *, inputs_only: bool = False, mapped: bool = False
) -> Vectors:
    """Returns a file's vectors.

    For a `.w2v` file, the result's `model` attribute holds the whole model, unless the file is a
    small model, which has only what queries need (see `small_model.py`).

    Rows with a blank word, and rows that repeat an earlier word, are dropped with a warning.

    Args:
        path: A vector or model file, or a folder of Parquet files.
        decoding: How to decode the words.
        inputs_only: Whether to load only the word vectors, and leave `model` as None.
        mapped: Whether a model's matrices should be read-only views of a memory map of the file.
            This has no effect on a file that cannot be mapped, such as a compressed file.

    Raises:
        W2VError: The file is damaged, has an unknown format, or contains NaN or infinity.
    """
    vectors = load_as_is(path, decoding, inputs_only=inputs_only, mapped=mapped)
    vectors.require_finite(name := vectors.name)
    if not vectors.model and (repeats := vectors.duplicate_rows()):
        example = vectors.words[repeats[0]]
        warn(
            f"{name}: {len(repeats):,} duplicate word(s), such as {example!r}; "
            "the first occurrence is kept"
        )
        vectors = vectors.without(repeats)
    return vectors.changed(model=None) if inputs_only else vectors


def load_as_is(
    path: str, decoding: Decoding = UTF8, *, inputs_only: bool = False, mapped: bool = False
) -> Vectors:
    """Works like `load`, but keeps repeated words and rows with NaN or infinity.

    Rows with a blank word are still dropped. With `inputs_only`, the result still has its `model`,
    but the model's matrices that the word vectors do not need, such as the output vectors, may be
    left as zeros.
    """
    vectors: Vectors
    if parts := _parquet_parts(path):
        format, vectors = "parquet", registry.function("parquet:read_parts")(parts, path)
    else:
        with opened(path, decoding, mapped=mapped, inputs_only=inputs_only) as file:
            format, vectors = _recognized(file)
    vectors.format, vectors.name = format, (name := name_of(path))
    if vectors.model or vectors.subwords:
        return vectors
    if blank := [row for row, word in enumerate(vectors.words) if not word]:
        if len(blank) == len(vectors):
            raise W2VError(f"{name} holds numbers, but no words")
        warn(f"{name}: skipped {len(blank):,} row(s) with a blank word, such as row {blank[0] + 1}")
        vectors = vectors.without(blank)
    return vectors


def _parquet_parts(path: str) -> list[str]:
    """Returns the Parquet files in a folder, as Spark saves a table. Returns [] for a file."""
    parts = Path(path).rglob("*.parquet") if os.path.isdir(path) else []
    return sorted(str(part) for part in parts if not HIDDEN.search(str(part.relative_to(path))))


def _recognized(file: Opened) -> tuple[str, Vectors]:
    for format, traits in registry.BY_NAME.items():
        if traits.reader and (found := registry.function(traits.reader)(file)) is not None:
            return format, found
    refuse_other_kinds(file.head, file.name)
    format, vectors = detect.read(file)
    vectors.words = text.without_base64(vectors.words)
    return format, vectors
