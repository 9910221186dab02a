"""Writes a model or vectors in the format that a suffix or an option names."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from w2vcli.arrays import row_blocks
from w2vcli.errors import SettingsError, W2VError
from w2vcli.files.reading import COMPRESSIONS
from w2vcli.files.writing import check_outputs, is_stream, write_file, write_files, write_folder
from w2vcli.formats import binary, model_file, text
from w2vcli.model import Model
from w2vcli.vectors import Vectors, nonfinite_rows

BY_SUFFIX = {".bin": "bin", ".w2v": "model", ".npy": "npy"}
PROJECTOR_FILES = ("vectors.tsv", "metadata.tsv")
FORBIDDEN = {
    "bin": re.compile("[ \r]"),
    "text": re.compile("[ \t\r]"),
    "glove": re.compile("\r"),
    "npy": re.compile("\r"),
    "projector": re.compile("[\t\r]"),
}


@dataclass(frozen=True)
class Output:
    path: str
    format: str

    @classmethod
    def named(cls, path: str, format: str | None = None) -> "Output":
        return cls(path, format or BY_SUFFIX.get(_split_suffix(path)[1].lower(), "text"))

    @classmethod
    def all_named(cls, paths: Sequence[str], format: str | None) -> list["Output"]:
        """Among several outputs, `format` is meant for the vectors: a .w2v stays a model."""
        return [
            cls.named(
                path, None if len(paths) > 1 and cls.named(path).format == "model" else format
            )
            for path in paths
        ]

    def files(self) -> list[str]:
        if self.format in ("npy", "projector") and is_stream(self.path):
            raise SettingsError(f"{self.format} is two files, so it cannot go to {self.path}")
        if self.format == "npy":
            return [self.path, _split_suffix(self.path)[0] + ".words.txt"]
        if self.format != "projector":
            return [self.path]
        if os.path.isdir(self.path):
            return [os.path.join(self.path, file) for file in PROJECTOR_FILES]
        if os.path.exists(self.path.rstrip("/")):
            raise W2VError(f"{self.path} is a file, and the projector format is a folder")
        return [self.path.rstrip("/")]

    def check_words(self, words: list[str]) -> None:
        if not (forbidden := FORBIDDEN.get(self.format)):
            return
        bad: Iterable[str] = []
        if forbidden.search("".join(words)):
            bad = filter(forbidden.search, words)
        elif self.format == "glove":
            bad = (word for word in words if not text.reads_back(word))
        for word in bad:
            raise W2VError(
                f"cannot write {self.path}: the {self.format} format cannot hold the white "
                f"space in the word {word!r}; choose another format, such as npy"
            )


def check(outputs: Sequence[Output], others: Sequence[str], inputs: Iterable[str]) -> None:
    """Checks these outputs and the `others` of the same command together."""
    check_outputs([*(file for output in outputs for file in output.files()), *others], inputs)


def save_all(outputs: Sequence[Output], model: Model) -> None:
    """Tries every output before it reports a failure: one that is written saves the run."""
    failures = []
    for output in outputs:
        try:
            save_model(output, model)
        except (W2VError, BrokenPipeError) as error:
            failures.append(error)
    if failures:
        raise max(failures, key=lambda failure: isinstance(failure, W2VError))


def save_model(output: Output, model: Model) -> None:
    if output.format == "model":
        write_file(output.path, model_file.encode(model))
    else:
        save_vectors(output, model.vectors())


def save_vectors(output: Output, vectors: Vectors, *, fixed_decimals: bool = False) -> None:
    output.check_words(vectors.words)
    if len(bad := nonfinite_rows(vectors.matrix)):
        raise W2VError(f"cannot write {output.path}: {vectors.words[bad[0]]!r} is not finite")
    if output.format == "bin":
        write_file(output.path, binary.encode(vectors))
    elif output.format in ("text", "glove"):
        header = [binary.header(vectors)] if output.format == "text" else []
        write_file(output.path, chain(header, text.encode(vectors, fixed=fixed_decimals)))
    elif output.format == "npy":
        contents = (_npy(vectors), text.word_lines(vectors.words))
        write_files(dict(zip(output.files(), contents, strict=True)))
    elif output.format == "projector":
        contents = (text.tab_separated(vectors.matrix), text.word_lines(vectors.words))
        write_folder(output.path, dict(zip(PROJECTOR_FILES, contents, strict=True)))
    else:
        raise W2VError(f"cannot write {output.path}: plain vectors do not make a model file")


def _npy(vectors: Vectors) -> Iterator[bytes]:
    header = io.BytesIO()
    layout = {"descr": "<f4", "fortran_order": False, "shape": vectors.matrix.shape}
    np.lib.format.write_array_header_1_0(header, layout)
    yield header.getvalue()
    for rows in row_blocks(len(vectors), vectors.size):
        yield vectors.matrix[rows].tobytes()


def _split_suffix(path: str) -> tuple[str, str]:
    """The suffix under any compression suffix, and what stands before it."""
    stem, suffix = os.path.splitext(path)
    return os.path.splitext(stem) if suffix in COMPRESSIONS else (stem, suffix)
