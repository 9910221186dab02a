"""Opens a model or a vector file, whose format is told by its content."""

from dataclasses import dataclass

from w2vcli.errors import W2VError, warn
from w2vcli.files.decoders import MaybeOurs
from w2vcli.files.magic_numbers import refuse_other_kinds
from w2vcli.files.reading import name_of
from w2vcli.formats import detect, registry
from w2vcli.formats.opened import Opened, opened
from w2vcli.model import Model
from w2vcli.settings import UTF8, Decoding
from w2vcli.vectors import Vectors

# Released here; they live with the code that uses them.
HEADER, LINE_END, SAMPLE_LINES = detect.HEADER, detect.LINE_END, detect.SAMPLE_LINES


@dataclass
class Loaded:
    format: str
    vectors: Vectors
    model: Model | None = None


def load_vectors(path: str, decoding: Decoding = UTF8) -> Vectors:
    return load(path, decoding, inputs_only=True).vectors


def load_model(path: str) -> Model:
    if not (model := load(path).model):
        raise W2VError(f"{name_of(path)} holds plain vectors; this needs a model (a .w2v file)")
    return model


def load(
    path: str, decoding: Decoding = UTF8, *, inputs_only: bool = False, mapped: bool = False
) -> Loaded:
    """The file's contents, with finite values and each word once.

    A `mapped` model's matrices are read-only views of its file, if that is not compressed."""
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
    with opened(path, MaybeOurs.like(decoding), mapped=mapped, inputs_only=inputs_only) as file:
        loaded = _recognized(file)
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
