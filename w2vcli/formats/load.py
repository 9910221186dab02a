"""Opens a model or a vector file. Its content tells its format."""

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
    """Returns the file's vectors, after checking that all values are finite and no word repeats.

    They come with any `model`, unless `inputs_only`. With `mapped`, its matrices are read-only
    views of the file, unless that is compressed.
    """
    vectors = load_as_is(path, decoding, inputs_only=inputs_only, mapped=mapped)
    vectors.require_finite(name := vectors.name)
    if not vectors.model and (repeats := vectors.duplicate_rows()):
        example = vectors.words[repeats[0]]
        warn(f"{name}: {len(repeats):,} duplicate word(s), as {example!r}; the first is kept")
        vectors = vectors.without(repeats)
    return vectors.changed(model=None) if inputs_only else vectors


def load_as_is(
    path: str, decoding: Decoding = UTF8, *, inputs_only: bool = False, mapped: bool = False
) -> Vectors:
    """Returns the file's vectors with any flawed rows, except those that have no word."""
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
        warn(f"{name}: skipped {len(blank):,} row(s) with a blank word, as row {blank[0] + 1}")
        vectors = vectors.without(blank)
    return vectors


def _parquet_parts(path: str) -> list[str]:
    """Returns the parts of a table that is saved as a folder, as Spark saves one."""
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
