"""Writes a model or vectors, in the format given by the path's suffix or by the `format` option."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from pathlib import Path

from w2vcli.basics.arrays import row_slices
from w2vcli.config import checks
from w2vcli.config.reading import Reading
from w2vcli.errors import SettingsError, W2VError, warn
from w2vcli.files.inputs import COMPRESSIONS, split_suffix
from w2vcli.files.outputs import check_outputs, is_stream, write_file, write_files, write_folder
from w2vcli.formats import registry, small_model
from w2vcli.formats.text import word_lines
from w2vcli.model.vectors import SmallVectors, Vectors
from w2vcli.model.vocabulary import renamed_words, underscored, warn_of_changes

BY_SUFFIX = {kind.suffix: name for name, kind in registry.BY_NAME.items() if kind.suffix}
TENSOR_SUFFIXES = [suffix for suffix, name in BY_SUFFIX.items() if registry.BY_NAME[name].is_tensor]
FORBIDDEN = {
    name: re.compile(f"[{kind.forbidden}]")
    for name, kind in registry.BY_NAME.items()
    if kind.forbidden
}
_SUITS_TEXT = re.compile(r"|\.(te?xt|vec(tor)?s?|emb(edding)?s?|out|te?mp|\d.*|v\d+)")
_PROMISES_A_TABLE = re.compile(r"\.(csv|tsv|jsonl?|parquet|np[yz]|safetensors|xlsx?)")


@dataclass(frozen=True)
class Output:
    """A path to write, and its format.

    Attributes:
        path: The file or folder to write.
        format: A key of `registry.BY_NAME`.
        guessed: Whether the suffix is unknown, so that the text format is only a guess. `check`
            refuses such an output.
        dtype: The type of the values, for the formats that offer a choice.
        twin: An existing matrix file that shares this output's words file and is not being
            rewritten, such as v.npy when only v.safetensors is written. If there is such a file,
            the words must not change.
    """

    path: str
    format: str
    guessed: bool = field(default=False, compare=False)
    dtype: str = "float32"
    twin: str | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        checks.choice("format", self.format, registry.BY_NAME)

    @property
    def traits(self) -> registry.Format:
        """The format's entry in the registry."""
        return registry.BY_NAME[self.format]

    @classmethod
    def named(cls, path: str, format: str | None = None) -> "Output":
        """Returns a path's output. Without `format`, the suffix decides; the default is text."""
        suffix = split_suffix(path)[1].lower()
        if format := format or BY_SUFFIX.get(suffix):
            return cls(path, format)
        return cls(path, "text", guessed=not _SUITS_TEXT.fullmatch(suffix) and not is_stream(path))

    @classmethod
    def all_named(
        cls, paths: Sequence[str], format: str | None, dtype: str | None = None
    ) -> list["Output"]:
        """Returns an output for each path that one command writes.

        Args:
            paths: The paths to write.
            format: The format for the vector files, or None to go by each suffix. If there are
                several paths, a .w2v path remains a model file whatever `format` says.
            dtype: The type of the values, or None for float32.

        Raises:
            SettingsError: The format is unknown, or some output does not support `dtype`.
        """
        models = [path for path in paths if len(paths) > 1 and cls.named(path).traits.whole_model]
        outputs = [cls.named(path, None if path in models else format) for path in paths]
        return [output._with_dtype(dtype)._with_twin(paths) for output in outputs]

    def _with_dtype(self, dtype: str | None) -> "Output":
        if not dtype or self.traits.whole_model:
            return self
        if not self.traits.is_tensor or dtype not in ("float32", "float16"):
            raise SettingsError(
                f"`dtype={dtype!r}` does not suit {self.path}: the option applies only to a .w2v, "
                "which becomes a small model, and to a .npy, a .safetensors or model2vec, which "
                "can be float32 or float16"
            )
        return replace(self, dtype=dtype)

    def _with_twin(self, written: Sequence[str]) -> "Output":
        stem = split_suffix(self.path)[0]
        names = (stem + suffix + end for suffix in TENSOR_SUFFIXES for end in ("", *COMPRESSIONS))
        replaced = set(map(os.path.realpath, written))
        others = (name for name in names if os.path.realpath(name) not in replaced)
        twin = next(filter(os.path.isfile, others), None) if self.traits.words_suffix else None
        return replace(self, twin=twin)

    def files(self) -> list[str]:
        """Returns the paths that this output will create or replace, including any words file.

        For a folder that does not exist yet, the only path is that of the folder.

        Raises:
            SettingsError: The format has several files, but the path is a stream such as stdout.
            W2VError: The format is a folder, but the path is an existing file.
        """
        if (self.traits.words_suffix or self.traits.folder) and is_stream(self.path):
            count = "two" if len(self.traits.folder) <= 2 else "several"
            raise SettingsError(
                f"the {self.format} format is {count} files, so it cannot be written to {self.path}"
            )
        if self.traits.words_suffix:
            return [self.path, split_suffix(self.path)[0] + self.traits.words_suffix]
        if not self.traits.folder:
            return [self.path]
        if os.path.isdir(self.path):
            return [os.path.join(self.path, file) for file in self.traits.folder]
        if os.path.exists(self.path.rstrip("/")):
            raise W2VError(f"{self.path} is a file, and the {self.format} format is a folder")
        return [self.path.rstrip("/")]

    def words_file(self) -> str | None:
        """Returns the real path of the words file, or None if the format has no such file."""
        return os.path.realpath(self.files()[1]) if self.traits.words_suffix else None

    def check_words(self, words: list[str]) -> None:
        """Raises W2VError if the format cannot store the words, or if they differ from `twin`'s."""
        self._check_renamed(renamed_words(words, self._changes(words), self.path))

    def _check_renamed(self, words: list[str]) -> None:
        if self.traits.check_words:
            registry.function(self.traits.check_words)(words)
        if not (self.twin and os.path.isfile(shared := self.files()[1])):
            return
        if Path(shared).read_bytes() != b"".join(word_lines(words)):
            raise W2VError(
                f"{self.path} would change the words in {shared}, which {self.twin} also uses; "
                "choose another name, or write both matrices in one command"
            )

    def check_reading(self, reading: Reading) -> None:
        """Raises W2VError if the format's tokenizer, if any, cannot follow the corpus options."""
        if self.traits.check:
            registry.function(self.traits.check)(reading)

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
    """Checks all the outputs of a command, so that it can fail before doing its work.

    Args:
        outputs: The vector and model files to write.
        others: The paths of any other files that the command writes.
        inputs: The paths that the command reads, which must not be overwritten.

    Raises:
        W2VError: An output cannot be written, or would overwrite an input or another output.
        SettingsError: A suffix is unknown, or a format with several files would go to a stream.
    """
    files = []
    for first, *rest in _groups(outputs):
        files += [*first.files(), *(output.path for output in rest)]
    check_outputs([*files, *others], inputs)
    for output in outputs:
        if output.guessed:
            raise SettingsError(
                f"{output.path}: w2v has no format with that suffix; end the name in .bin, .txt, "
                ".npy, .safetensors, .parquet or .w2v, or give `format='text'` for word2vec's text "
                "format"
            )


def check_word_lists(paths: Sequence[str], inputs: Iterable[str]) -> None:
    """Checks outputs that always get `word number` lines, such as a vocabulary.

    Raises:
        W2VError: An output cannot be written, or would overwrite an input or another output.
        SettingsError: A suffix, such as .csv, suggests a format that the file would not have.
    """
    check_outputs(paths, inputs)
    for path in paths:
        if _PROMISES_A_TABLE.fullmatch(suffix := split_suffix(path)[1].lower()):
            raise SettingsError(
                f"{path} would hold a word, a space and a number on each line, which is not a "
                f"{suffix} file; end the name in .txt"
            )


def _groups(outputs: Sequence[Output]) -> list[list[Output]]:
    """Groups the matrices that share a words file. Any other output is a group of its own."""
    groups: dict[str | int, list[Output]] = {}
    for number, output in enumerate(outputs):
        groups.setdefault(output.words_file() or number, []).append(output)
    return list(groups.values())


def save_all(
    outputs: Sequence[Output], vectors: Vectors, on_saved: Callable[[Output], None] = lambda _: None
) -> None:
    """Writes the vectors to every output, and calls `on_saved` with each output that succeeds.

    A failure is raised only after all outputs have been tried, because any one of them may preserve
    the result of a long run. Matrices that share a words file are written together: either all of
    them change, or none does.

    Raises:
        W2VError: An output could not be written.
        BrokenPipeError: The reader of a pipe closed it, and nothing else failed.
    """
    keeps_weights = any(one.traits.whole_model or one.format == "model2vec" for one in outputs)
    if vectors.is_weighted and outputs and not keeps_weights:
        warn(
            f"{outputs[0].path} cannot record that these vectors include their words' weights, so "
            "embed would weigh the words twice; give embed a .w2v, and in other tools take the "
            "plain mean"
        )
    failures: list[Exception] = []
    # DuckDB may end the process if it runs out of memory, so Parquet files are written last.
    for group in _groups(sorted(outputs, key=lambda output: output.format == "parquet")):
        if failure := _failure_of(group, vectors):
            failures.append(failure)
            continue
        for output in group:
            on_saved(output)
    if failures:
        raise max(failures, key=lambda failure: isinstance(failure, W2VError))


def _failure_of(group: list[Output], vectors: Vectors) -> Exception | None:
    """Writes a group of outputs, and returns any error."""
    paths = " and ".join(output.path for output in group)
    try:
        _save_group(group, vectors)
    except (W2VError, BrokenPipeError) as error:
        if len(group) > 1:
            return W2VError(f"{error}; {paths} share a words file, so none of them was written")
        # Dropping the traceback frees the memory that the failed attempt used.
        return error.with_traceback(None)
    except Exception as error:
        first_line = f"{type(error).__name__}: {error}".partition("\n")[0]
        cause = "out of memory" if isinstance(error, MemoryError) else first_line
        return W2VError(f"cannot write {paths}: {cause}")
    return None


def save_vectors(output: Output, vectors: Vectors, *, fixed_decimals: bool = False) -> None:
    """Writes the vectors to one output. For a .w2v, writes the model that they belong to.

    With `fixed_decimals`, text formats get six decimals, as in the original word2vec tool.

    Raises:
        W2VError: The format cannot store these vectors, or the output cannot be written.
    """
    _save_group([output], vectors, fixed_decimals)


def _save_group(group: list[Output], vectors: Vectors, fixed_decimals: bool = False) -> None:
    first = group[0]
    if (traits := first.traits).whole_model:
        return write_file(first.path, _encoded_model(first, vectors))
    vectors = _prepared(first, vectors)  # All formats in a group allow the same words.
    contents: list[Iterable[bytes]] = [_encoded(one, vectors, fixed_decimals) for one in group]
    if traits.folder:
        contents += [registry.function(name)(vectors) for name in traits.folder.values() if name]
        return write_folder(first.path, dict(zip(traits.folder, contents, strict=True)))
    files = dict(zip((output.path for output in group), contents, strict=True))
    if traits.words_suffix:
        files[first.files()[1]] = word_lines(vectors.words)
    return write_files(files)


def _encoded_model(output: Output, vectors: Vectors) -> Iterator[bytes]:
    if isinstance(vectors, SmallVectors):
        return small_model.encode(vectors)
    if not vectors.model:
        raise W2VError(
            f"cannot write {output.path}: a model file needs a model, and these are plain vectors"
        )
    model = replace(vectors.model, checkpoint=None)
    chunks: Iterator[bytes] = registry.function(output.traits.encoder)(model)
    return chunks


def _prepared(output: Output, vectors: Vectors) -> Vectors:
    """Returns the vectors, with a warning and new names for words that the format cannot hold.

    Raises W2VError if a value is not finite, or if the words or corpus options cannot be stored.
    """
    if changes := output._changes(vectors.words):
        vectors = vectors.renamed(renamed_words(vectors.words, changes, output.path))
        warn_of_changes(changes, output.path)
    if len(bad := vectors.nonfinite_rows()):
        raise W2VError(
            f"cannot write {output.path}: the vector of {vectors.words[bad[0]]!r} is not finite"
        )
    output.check_reading(vectors.reading)
    output._check_renamed(vectors.words)
    return vectors


def _encoded(output: Output, vectors: Vectors, fixed_decimals: bool) -> Iterator[bytes]:
    more: dict[str, object] = {"fixed": fixed_decimals} if output.traits.decimal else {}
    more |= {"dtype": output.dtype} if output.traits.is_tensor else {}
    chunks: Iterator[bytes] = registry.function(output.traits.encoder)(vectors, **more)
    return chunks
