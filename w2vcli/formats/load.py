"""Opens a model or a vector file. Its content tells its format."""

from dataclasses import dataclass

from w2vcli._compat import old_names
from w2vcli.errors import W2VError, warn
from w2vcli.files.decoders import MaybeOurs
from w2vcli.files.magic_numbers import refuse_other_kinds
from w2vcli.files.reading import name_of
from w2vcli.formats import detect, registry
from w2vcli.formats.opened import Opened, opened
from w2vcli.model import Model
from w2vcli.reading import UTF8, Decoding
from w2vcli.vectors import Vectors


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
    with opened(path, MaybeOurs.like(decoding), mapped=mapped, inputs_only=inputs_only) as file:
        loaded = _recognized(file)
    loaded.vectors.name = file.name
    if loaded.model or loaded.vectors.subwords:
        return loaded
    if blank := [row for row, word in enumerate(loaded.vectors.words) if not word]:
        if len(blank) == len(loaded.vectors):
            raise W2VError(f"{file.name} holds numbers, but no words")
        warn(f"{file.name}: skipped {len(blank):,} row(s) with a blank word, as row {blank[0] + 1}")
        loaded.vectors = loaded.vectors.without(blank)
    return loaded


def _recognized(file: Opened) -> Loaded:
    for format, traits in registry.BY_NAME.items():
        found = registry.function(traits.reader)(file) if traits.reader else None
        if isinstance(found, Model):
            return Loaded(format, found.vectors(), found)
        if found is not None:
            return Loaded(format, found)
    refuse_other_kinds(file.head, file.name)
    return Loaded(*detect.read(file))


__getattr__ = old_names(__name__)
