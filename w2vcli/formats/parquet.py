"""Reads and writes vectors as a Parquet table, using DuckDB.

The columns are `word`, `vector`, and `count` if the counts are known.
"""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import numpy as np

from w2vcli.basics.arrays import Floats, row_slices
from w2vcli.config import limits
from w2vcli.errors import W2VError
from w2vcli.files.columns import as_text, is_scalar
from w2vcli.files.database import PARQUET, Database, QueryError, database
from w2vcli.files.inputs import CHUNK_BYTES
from w2vcli.files.temporary import copy_of, path_of
from w2vcli.formats.opened import Opened
from w2vcli.model.vectors import Vectors

# A row group has about this many values. Readers and writers keep a whole group in memory.
GROUP_VALUES = 1 << 22
NUMBERS = re.compile(r"(FLOAT|DOUBLE)\[\d*\]")
SPARK_VECTOR = re.compile(r'STRUCT\(.*\bvalues"? (FLOAT|DOUBLE)\[\].*')
TABLE = "read_parquet($path, file_row_number = true)"


def encode(vectors: Vectors) -> Iterator[bytes]:
    """Yields the bytes of a Parquet file. One thread writes it, so the bytes are reproducible."""
    count = "" if vectors.counts is None else ", count"
    with database(1) as db, copy_of([], "a table") as file:
        db.run("CREATE TABLE vectors (word VARCHAR, vector FLOAT[], count BIGINT)")
        values = ", ".join(f"c{column}" for column in range(vectors.size))
        for rows in row_slices(len(vectors), vectors.size, GROUP_VALUES):
            columns = {f"c{at}": c for at, c in enumerate(vectors.packed(rows).T.copy())}
            counts = {} if vectors.counts is None else {"count": vectors.counts[rows]}
            db.register("batch", columns | counts)
            db.run(
                f"""INSERT INTO vectors BY NAME SELECT word, [{values}] AS vector{count}
                FROM batch
                POSITIONAL JOIN (SELECT unnest(string_split($words, chr(10))) AS word)""",
                words="\n".join(vectors.words[rows]),
            )
        db.run(
            f"""COPY (SELECT word, vector{count} FROM vectors) TO $path (FORMAT parquet,
            USE_TMP_FILE false, ROW_GROUP_SIZE {max(GROUP_VALUES // vectors.size, 1)})""",
            path=path_of(file.fileno()),
        )
        file.seek(0)
        yield from iter(partial(file.read, CHUNK_BYTES), b"")


def recognize(file: Opened) -> Vectors | None:
    """Reads a Parquet file of vectors. Returns None if the file has another format.

    Raises:
        W2VError: The table is damaged, lacks the columns `word` and `vector`, has an invalid row,
            or does not fit in memory.
    """
    if not file.head.startswith(PARQUET):
        return None
    with ExitStack() as stack:
        db = stack.enter_context(database(limits.usable_cpus(), spills=False))
        descriptor = file.descriptor
        if descriptor is None:
            descriptor = stack.enter_context(copy_of(file.chunks(), file.name)).fileno()
        with _as_damage(file.name):
            return _read(db, path_of(descriptor), file.name)


def read_parts(paths: list[str], name: str) -> Vectors:
    """Reads the Parquet files of the folder `name` as one table, in the order of `paths`.

    Raises:
        W2VError: A file is invalid, all files are empty, or their vector sizes differ.
    """
    parts = []
    with database(limits.usable_cpus(), spills=False) as db:
        for path in paths:
            with open(path, "rb") as file, _as_damage(path):
                table = path_of(file.fileno())
                if db.run(f"FROM {TABLE} LIMIT 1", path=table):  # Spark also writes empty parts.
                    parts.append(_read(db, table, path))
    if len({part.size for part in parts}) != 1:
        raise W2VError(f"{name} holds no vectors, or vectors of several sizes")
    counts = [part.counts for part in parts if part.counts is not None]
    return Vectors(
        [word for part in parts for word in part.words],
        np.concatenate([part.matrix for part in parts]),
        np.concatenate(counts) if len(counts) == len(parts) else None,
    )


@contextmanager
def _as_damage(name: str) -> Iterator[None]:
    try:
        yield
    except QueryError as error:
        raise W2VError(f"{name} is a damaged Parquet table: {error}") from error


def _read(db: Database, path: str, name: str) -> Vectors:
    types = {
        key.lower(): kind for key, kind in db.columns("read_parquet($path)", path=path).items()
    }
    vector = "vector"
    if SPARK_VECTOR.fullmatch(types.get("vector", "")):
        # Spark's sparse vectors store only some values, with their indices. Such vectors become
        # NULL here, and are refused below.
        is_dense = "vector.indices IS NULL" if "indices" in types["vector"] else "true"
        vector = f"""CASE WHEN {is_dense} THEN vector."values" END"""
    elif not NUMBERS.fullmatch(types.get("vector", "")):
        vector = ""
    if not vector or "word" not in types or not is_scalar(types["word"]):
        found = ", ".join(f"{key} ({kind[:40]})" for key, kind in types.items())
        raise W2VError(
            f"{name} is a Parquet table without vectors: w2v needs the columns word and vector "
            f"(a list of floats), but it has {found}"
        )
    count = "coalesce(count, 0)::BIGINT" if "count" in types else "0"
    text = as_text("word", types["word"])
    query = f"SELECT coalesce({text}, ''), coalesce(len({vector}), 0) AS size, {count} AS n"
    texts, sizes, counts = db.arrays(f"{query} FROM {TABLE}", path=path)
    words: list[str] = texts.tolist()
    if not words or not sizes[0]:
        missing = "vectors" if vector == "vector" else "dense vectors"
        raise W2VError(f"{name} holds no {missing}")
    unfit = [row for row, word in enumerate(words) if "\n" in word or "\0" in word]
    for flaw, rows in (
        (f"has no vector of size {sizes[0]}, unlike row 1", np.flatnonzero(sizes != sizes[0])),
        ("has a count below 0", np.flatnonzero(counts < 0)),
        ("holds a line feed or a NUL", unfit),
    ):
        if len(rows):
            raise W2VError(f"{name}, row {rows[0] + 1}: {words[rows[0]]!r} {flaw}")
    limits.require_memory(4 * len(words) * int(sizes[0]), name, "use a larger machine")
    matrix = _matrix(db, path, vector, len(words), int(sizes[0]))
    return Vectors(words, matrix, counts if "count" in types else None)


def _matrix(db: Database, path: str, vector: str, words: int, size: int) -> Floats:
    matrix = np.empty((words, size), np.float32)
    query = f"""SELECT coalesce(value, 'nan') FROM (SELECT unnest({vector}) AS value FROM {TABLE}
        WHERE file_row_number >= $start AND file_row_number < $stop)"""
    for rows in row_slices(words, size, 4 * GROUP_VALUES):
        [values] = db.arrays(query, path=path, start=rows.start, stop=rows.stop)
        matrix[rows] = values.reshape(-1, size)
    return matrix
