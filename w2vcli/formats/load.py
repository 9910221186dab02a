"""Opens a model or a vector file. Its content tells its format."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from w2vcli.config.reading import UTF8, Decoding
from w2vcli.errors import W2VError, warn
from w2vcli.files.decoders import MaybeOurs
from w2vcli.files.inputs import name_of
from w2vcli.files.magic_numbers import refuse_other_kinds
from w2vcli.formats import detect, registry, text
from w2vcli.formats.opened import Opened, opened
from w2vcli.model.model import Model
from w2vcli.model.vectors import Vectors

HIDDEN = re.compile(r"(^|/)[._]")


@dataclass
class Loaded:
    format: str
    vectors: Vectors
    model: Model | None = None


def load_vectors(path: str, decoding: Decoding = UTF8) -> Vectors:
    return load(path, decoding, inputs_only=True).vectors


def load(
    path: str, decoding: Decoding = UTF8, *, inputs_only: bool = False, mapped: bool = False
) -> Loaded:
    """Returns the file's contents, after checking that all values are finite and no word repeats.

    With `mapped`, a model's matrices are read-only views of its file, unless that is compressed.
    """
    loaded = load_as_is(path, decoding, inputs_only=inputs_only, mapped=mapped)
    vectors, name = loaded.vectors, name_of(path)
    vectors.require_finite(name)
    if not loaded.model and (repeats := vectors.duplicate_rows()):
        example = vectors.words[repeats[0]]
        warn(f"{name}: {len(repeats):,} duplicate word(s), as {example!r}; the first is kept")
        loaded.vectors = vectors.without(repeats)
    return loaded


def load_as_is(
    path: str, decoding: Decoding = UTF8, *, inputs_only: bool = False, mapped: bool = False
) -> Loaded:
    """Returns the file's contents with any flawed rows, except those that have no word."""
    if parts := _parquet_parts(path):
        loaded = Loaded("parquet", registry.function("parquet:read_parts")(parts, path))
    else:
        how = MaybeOurs.like(decoding)
        with opened(path, how, mapped=mapped, inputs_only=inputs_only) as file:
            loaded = _recognized(file)
    loaded.vectors.name = name = name_of(path)
    if loaded.model or loaded.vectors.subwords:
        return loaded
    if blank := [row for row, word in enumerate(loaded.vectors.words) if not word]:
        if len(blank) == len(loaded.vectors):
            raise W2VError(f"{name} holds numbers, but no words")
        warn(f"{name}: skipped {len(blank):,} row(s) with a blank word, as row {blank[0] + 1}")
        loaded.vectors = loaded.vectors.without(blank)
    return loaded


def _parquet_parts(path: str) -> list[str]:
    """Returns the parts of a table that is saved as a folder, as Spark saves one."""
    parts = Path(path).rglob("*.parquet") if os.path.isdir(path) else []
    return sorted(str(part) for part in parts if not HIDDEN.search(str(part.relative_to(path))))


def _recognized(file: Opened) -> Loaded:
    for format, traits in registry.BY_NAME.items():
        found = registry.function(traits.reader)(file) if traits.reader else None
        if isinstance(found, Model):
            return Loaded(format, found.vectors(), found)
        if found is not None:
            return Loaded(format, found)
    refuse_other_kinds(file.head, file.name)
    format, vectors = detect.read(file)
    vectors.words = text.without_base64(vectors.words)
    return Loaded(format, vectors)
