"""Reads tables whose columns have types: Parquet files, and pandas, Polars and Arrow tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from w2vcli.corpus.tables.part import Part, as_text, as_tokens, place_of
from w2vcli.errors import SettingsError, W2VError
from w2vcli.files.database import Database
from w2vcli.reading import Decoding


@dataclass
class Frame:
    """A table in memory."""

    table: Any
    name = "the table"
    path = None
    ends_midline = False

    def read(self, decoding: Decoding) -> Iterator[str]:
        names = getattr(self.table, "column_names", None) or getattr(self.table, "columns", [])
        raise SettingsError(f"name one of the table's columns with `field`: {list(names)}")


def is_frame(corpus: object) -> bool:
    """Returns whether this is a table. A single column is not: it holds lists of tokens."""
    if _is_pandas(corpus):
        return hasattr(type(corpus), "columns")
    return hasattr(corpus, "__arrow_c_stream__") and hasattr(corpus, "schema")


def _is_pandas(table: object) -> bool:
    return any(kind.__module__.partition(".")[0] == "pandas" for kind in type(table).__mro__)


def frame_part(database: Database, frame: Frame, fields: Sequence[str]) -> Part:
    table = frame.table
    if _is_pandas(table):  # DuckDB might refuse the types of the columns that are not needed.
        names = list(map(str, table.columns))
        places = sorted({place_of(field, names, frame.name) for field in fields})
        table = table.iloc[:, places].rename(columns=str)
    else:  # Only through this protocol does Polars work without pyarrow.
        table = SimpleNamespace(__arrow_c_stream__=table.__arrow_c_stream__)
    database.register("frame", table)
    return _part(database, Part(frame.name, "frame", {}), fields)


def parquet_part(database: Database, path: str, name: str, fields: Sequence[str]) -> Part:
    relation = "read_parquet($path, binary_as_string = true)"
    return _part(database, Part(name, relation, {"path": path}), fields)


def _part(database: Database, whole: Part, fields: Sequence[str]) -> Part:
    with whole.blamed():
        types = database.columns(whole.query, **whole.parameters)
    values = []
    for field in fields:
        place = place_of(field, list(types), whole.name)
        kind, lists = re.subn(r"\[\d*\]", "", list(types.values())[place])
        if lists > 1 or kind.startswith(("STRUCT", "MAP", "UNION", "BLOB")):
            raise W2VError(f"{whole.name}: {field!r} is neither text nor a list of tokens")
        column = f"c{place}"
        # pandas turns ids into floats if one of them is missing.
        if kind in ("DOUBLE", "FLOAT") and not lists:
            column = rf"regexp_replace(nullif({column}::VARCHAR, 'nan'), '\.0$', '')"
        values.append((as_tokens if lists else as_text)(column))
    names = ", ".join(f"c{place}" for place in range(len(types)))
    query = f"SELECT {', '.join(values)} FROM {whole.query} AS renamed({names})"
    return Part(whole.name, query, whole.parameters)
