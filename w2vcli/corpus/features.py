"""Reads a table of features. Its first column is the token, and each other cell a feature of it."""

import ast
import zlib
from array import array
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from w2vcli._native.text.words import LONGEST_TOKEN
from w2vcli.basics.csr import CSR, is_first
from w2vcli.config.reading import Reading
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.opening import opened
from w2vcli.corpus.sources.files import GAP, AnySource
from w2vcli.corpus.table_source import TableSource
from w2vcli.corpus.text.tokenizers import in_case, in_form
from w2vcli.errors import W2VError
from w2vcli.files.database import database
from w2vcli.files.inputs import excerpt
from w2vcli.files.tables.cells import places_of
from w2vcli.model.vocabulary import encode_word

ROWS_AT_ONCE = 1 << 14
NO_NAME = ("", "Unnamed: 0")  # pandas writes its index so.


@dataclass
class FeatureTable:
    """The distinct features of each token, by number."""

    name: str
    column: str  # The tokens' column has this name.
    tokens: list[str]
    features: CSR

    def digest(self) -> int:
        digest = zlib.crc32(encode_word("\n".join(self.tokens)))
        return zlib.crc32(self.features.members.data, zlib.crc32(self.features.starts.data, digest))


def read_features(
    sources: Sequence[AnySource], own: ReadingJob, corpus: Reading, threads: int
) -> FeatureTable:
    """Tokens get the letter case and Unicode form of the `corpus`."""
    name = sources[0].name
    columns: list[str] = []

    def pick(examples: Mapping[str, str]) -> list[str]:
        columns[:] = _columns(list(examples), corpus, name)
        return columns

    [table] = opened(sources, own, threads, pick)
    assert isinstance(table, TableSource)
    tokens: dict[str, int] = {}
    numbers: dict[tuple[str, str], int] = {}
    pairs = array("Q")  # Each has a token's number in its high half, and a feature's in the low.
    with database(threads, spills=False) as db:
        for part in table.parts(db):
            with part.blamed():
                batches = db.batches(part.query, ROWS_AT_ONCE, **part.parameters)
                for row, (token, *cells) in enumerate(row for rows in batches for row in rows):
                    token = in_case(in_form((token or "").strip(), corpus), corpus)
                    if not 0 < len(encode_word(token)) <= LONGEST_TOKEN or {GAP, "\n"} & set(token):
                        raise W2VError(
                            f"{part.name}, {part.place(row)}: {excerpt(token)} is no token"
                        )
                    high = tokens.setdefault(token, len(tokens)) << 32
                    for column, cell in zip(columns[1:], cells, strict=True):
                        for value in _values(cell) if cell else ():
                            pairs.append(high | numbers.setdefault((column, value), len(numbers)))
    if not pairs:
        raise W2VError(f"`features`: {name} holds no features")
    keys = np.frombuffer(pairs, np.int64)
    keys.sort()
    keys = keys[is_first(keys)]
    starts = np.searchsorted(keys >> 32, np.arange(len(tokens) + 1))
    return FeatureTable(name, columns[0], list(tokens), CSR(starts, keys.astype(np.uint32)))


def _columns(names: list[str], corpus: Reading, table: str) -> list[str]:
    """Returns the columns to read. The first must not be a mere row number."""
    own = (
        [at for field in corpus.fields for at in places_of(field, names)] if corpus.group_by else []
    )
    if own == [1] and names[0] in NO_NAME:
        names, own = names[1:], [0]
    if not names or names[0] in NO_NAME or own not in ([], [0]):
        raise W2VError(
            f"`features`: the first column of {table} must hold the tokens, and have a name; its "
            f"columns are {excerpt(', '.join(names))}"
        )
    return [name for name in names if name]


def _values(cell: str) -> list[str]:
    """Returns the features in a cell. As text, a list is a|b or ['a', 'b']."""
    values = cell.split(GAP if cell.startswith(GAP) else "|")
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            values = list(map(str, ast.literal_eval(cell)))
    return [text.removesuffix(".0") for value in values if (text := value.strip())]
