"""Writes a model or vectors in the format that a suffix or an option names."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse

from w2vcli.basics.arrays import row_slices
from w2vcli.config import checks
from w2vcli.errors import SettingsError, W2VError
from w2vcli.files.inputs import COMPRESSIONS
from w2vcli.files.outputs import check_outputs, is_stream, write_file, write_files, write_folder
from w2vcli.formats import registry, small_model
from w2vcli.model.vectors import SmallVectors, Vectors
from w2vcli.model.vocabulary import renamed_words, underscored, warn_of_changes

BY_SUFFIX = {kind.suffix: name for name, kind in registry.BY_NAME.items() if kind.suffix}
FORBIDDEN = {
    name: re.compile(f"[{kind.forbidden}]")
    for name, kind in registry.BY_NAME.items()
    if kind.forbidden
}
_SUITS_TEXT = re.compile(r"|\.(te?xt|vec(tor)?s?|emb(edding)?s?|out|te?mp|\d.*|v\d+)")
_PROMISES_A_TABLE = re.compile(r"\.(csv|tsv|jsonl?|parquet|np[yz]|xlsx?)")


@dataclass(frozen=True)
class Output:
    """A path to write, and its format."""

    path: str
    format: str
    # The suffix is unknown, so text was assumed.
    guessed: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        checks.choice("format", self.format, registry.BY_NAME)

    @property
    def traits(self) -> registry.Format:
        return registry.BY_NAME[self.format]

    @classmethod
    def named(cls, path: str, format: str | None = None) -> "Output":
        suffix = _split_suffix(path)[1].lower()
        if format := format or BY_SUFFIX.get(suffix):
            return cls(path, format)
        return cls(path, "text", guessed=not _SUITS_TEXT.fullmatch(suffix) and not is_stream(path))

    @classmethod
    def all_named(cls, paths: Sequence[str], format: str | None) -> list["Output"]:
        """Names several outputs. `format` is for the vectors, so a .w2v stays a model."""
        models = [path for path in paths if len(paths) > 1 and cls.named(path).traits.whole_model]
        return [cls.named(path, None if path in models else format) for path in paths]

    def files(self) -> list[str]:
        if self.traits.is_two_files and is_stream(self.path):
            raise SettingsError(f"{self.format} is two files, so it cannot go to {self.path}")
        if self.traits.words_suffix:
            return [self.path, _split_suffix(self.path)[0] + self.traits.words_suffix]
        if not self.traits.folder:
            return [self.path]
        if os.path.isdir(self.path):
            return [os.path.join(self.path, file) for file in self.traits.folder]
        if os.path.exists(self.path.rstrip("/")):
            raise W2VError(f"{self.path} is a file, and the {self.format} format is a folder")
        return [self.path.rstrip("/")]

    def check_words(self, words: list[str]) -> None:
        renamed_words(words, self._changes(words), self.path)

    def _changes(self, words: list[str]) -> dict[str, str]:
        """Returns a replacement for each word that the format cannot hold."""
        unfit: list[str] = []
        forbidden = FORBIDDEN.get(self.format)
        for some in (words[rows] for rows in row_slices(len(words), 4)):
            if forbidden and forbidden.search("".join(some)):
                unfit += filter(forbidden.search, some)
        if self.traits.word_test:
            unfit += filterfalse(registry.function(self.traits.word_test), words)
        return {word: underscored(word) for word in unfit}


def check(outputs: Sequence[Output], others: Sequence[str], inputs: Iterable[str]) -> None:
    """Checks these outputs, together with the `others` that the same command writes."""
    check_outputs([*(file for output in outputs for file in output.files()), *others], inputs)
    for output in outputs:
        if output.guessed:
            raise SettingsError(
                f"{output.path}: w2v has no format of that suffix; end the name in .bin, .txt, "
                ".npy, .parquet or .w2v, or give `format='text'` for word2vec's text format"
            )


def check_word_lists(paths: Sequence[str], inputs: Iterable[str]) -> None:
    """Checks outputs that get lines of a word and a number, whatever they are named."""
    check_outputs(paths, inputs)
    for path in paths:
        if _PROMISES_A_TABLE.fullmatch(suffix := _split_suffix(path)[1].lower()):
            raise SettingsError(
                f"{path} would hold a word, a space and a number on each line, which is no "
                f"{suffix} file; end the name in .txt"
            )


def save_all(outputs: Sequence[Output], vectors: Vectors) -> None:
    """Tries every output before it reports a failure, as any one of them saves the run."""
    failures: list[Exception] = []
    # A library that runs out of memory may end the process, so DuckDB's turn comes last.
    for output in sorted(outputs, key=lambda output: output.format == "parquet"):
        try:
            save_vectors(output, vectors)
        except (W2VError, BrokenPipeError) as error:
            failures.append(error.with_traceback(None))  # This frees what the attempt held.
        except Exception as error:
            first_line = f"{type(error).__name__}: {error}".partition("\n")[0]
            cause = "out of memory" if isinstance(error, MemoryError) else first_line
            failures.append(W2VError(f"cannot write {output.path}: {cause}"))
    if failures:
        raise max(failures, key=lambda failure: isinstance(failure, W2VError))


def save_vectors(output: Output, vectors: Vectors, *, fixed_decimals: bool = False) -> None:
    """Writes vectors, or for a .w2v their model. `fixed_decimals` are the original's six."""
    if (traits := output.traits).whole_model:
        if isinstance(vectors, SmallVectors):
            return write_file(output.path, small_model.encode(vectors))
        if not vectors.model:
            raise W2VError(f"cannot write {output.path}: plain vectors do not make a model file")
        model = replace(vectors.model, checkpoint=None)
        return write_file(output.path, registry.function(traits.encoder)(model))
    if changes := output._changes(vectors.words):
        vectors = vectors.renamed(renamed_words(vectors.words, changes, output.path))
        warn_of_changes(changes, output.path)
    if len(bad := vectors.nonfinite_rows()):
        raise W2VError(f"cannot write {output.path}: {vectors.words[bad[0]]!r} is not finite")
    more = {"fixed": fixed_decimals} if traits.decimal else {}
    contents = [registry.function(traits.encoder)(vectors, **more)]
    if traits.is_two_files:
        contents.append(registry.function(traits.words_encoder)(vectors.words))
    if traits.folder:
        write_folder(output.path, dict(zip(traits.folder, contents, strict=True)))
    else:
        write_files(dict(zip(output.files(), contents, strict=True)))


def _split_suffix(path: str) -> tuple[str, str]:
    """Returns the stem and the suffix, after taking off any compression suffix."""
    stem, suffix = os.path.splitext(path)
    return os.path.splitext(stem) if suffix in COMPRESSIONS else (stem, suffix)
