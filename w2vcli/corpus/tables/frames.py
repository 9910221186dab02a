"""Reads in-memory tables of pandas, Polars and Arrow.

Only the wanted columns are passed to DuckDB, after conversion to types that DuckDB reads without
loss. Given the original table, DuckDB would guess the type of Python objects from a sample,
truncate times to microseconds, and ignore the order of ordered categories.
"""

import importlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from w2vcli.config.reading import Decoding
from w2vcli.corpus.sources.column import cell_text
from w2vcli.corpus.sources.libraries import column_names, column_types, is_frame, library_of
from w2vcli.corpus.tables.clock import examples_of
from w2vcli.corpus.tables.part import TEXT_ORDER, Order, Part, Wanted
from w2vcli.corpus.tables.typed import TIMES, order_of, text_of, typed_part
from w2vcli.errors import SettingsError, W2VError, WrongKind
from w2vcli.files.database import Database
from w2vcli.files.tables.cells import place_of

NAME = "the table"
PANDAS_ROWS = 1 << 20  # This many rows are converted at a time.
DURATIONS = Order(TIMES, "BIGINT")


@dataclass
class Frames:
    """One or more tables in memory, which are read as one."""

    tables: Iterable[Any]
    name = NAME
    path = None
    ends_midline = False

    def read(self, decoding: Decoding) -> Iterator[str]:
        """Always raises SettingsError, because a table can be read only with `field`.

        When `field` is given, `TableSource` calls `parts` instead of this method.
        """
        raise SettingsError(f"name one of the table's columns with `field`: {self.columns()}")

    def columns(self) -> list[str]:
        """Returns the column names of the first table."""
        return column_names(next(iter(self.tables)))

    def parts(self, db: Database, wanted: Wanted) -> Iterator[Part]:
        """Yields the `Part`s of the tables. Run each part's query before asking for the next part.

        Raises:
            WrongKind: An item of `tables` is not a table.
            W2VError: A wanted field is missing, or holds neither text nor lists of tokens.
        """
        for table in self.tables:
            if not is_frame(table):
                raise WrongKind("a corpus that starts with a table may hold only tables", table)
            first = 0
            for piece in _pieces(table):
                yield replace(_part(db, piece, wanted), place=partial(_row, first))
                first += len(piece) if piece is not table else 0


class Prepared(NamedTuple):
    """A column that is ready for DuckDB."""

    values: Any
    # If this is set, `values` holds integer sort keys, and this says what the keys stand for: the
    # ranks of ordered categories, or durations in nanoseconds.
    order: Order | None = None
    is_text: bool = False  # Whether `cell_text` has already converted the values to text.


def _row(first: int, record: int) -> str:
    return f"row {first + record + 1}"


def _pieces(table: Any) -> Iterable[Any]:
    if library_of(table) == "pandas":
        return (table.iloc[at : at + PANDAS_ROWS] for at in range(0, len(table) or 1, PANDAS_ROWS))
    return table if hasattr(table, "read_next_batch") else [table]


def _part(db: Database, table: Any, wanted: Wanted) -> Part:
    whole, how = Part(NAME, "frame", {}), wanted.reading
    if (library := library_of(table)) not in PREPARERS:
        db.register("frame", _as_stream(table))
        return typed_part(db, whole, None, wanted)

    module, names = importlib.import_module(library), column_names(table)
    wanted.look_at(examples_of(column_types(table)))
    places = [place_of(field, names, NAME) for field in wanted.fields]
    if hasattr(type(table), "collect"):  # Compute only the wanted columns of a lazy frame.
        needed = sorted(set(places))
        table = table.select(module.nth(needed)).collect()
        places = list(map(needed.index, places))
    sorts = bool(wanted.order_by) and how.order_format != "text"
    columns = []
    for number, (field, place) in enumerate(zip(wanted.fields, places, strict=True), 1):
        try:
            columns.append(
                PREPARERS[library](module, table, place, sorts and number == len(places))
            )
        except (TypeError, UnicodeError) as error:
            raise W2VError(f"{NAME}: in {field!r}, {error}") from None
    frame = (module.table if library == "pyarrow" else module.DataFrame)(
        {f"c{at}": column.values for at, column in enumerate(columns)}
    )
    db.register("frame", frame if library == "pandas" else _as_stream(frame))

    with whole.opened():
        kinds = db.columns("frame")
    values = [
        name if column.is_text else text_of(name, kind, field, NAME)
        for (name, kind), column, field in zip(kinds.items(), columns, wanted.fields, strict=True)
    ]
    last, order = list(kinds)[-1], TEXT_ORDER
    if columns[-1].order:
        values[-1], order = last, columns[-1].order
    elif sorts:
        values[-1], order = order_of(last, kinds[last], how.order_format) or (values[-1], order)
    return Part(NAME, f"SELECT {', '.join(values)} FROM frame", {}, order=order, columns=names)


def _as_stream(table: Any) -> object:
    """Wraps a table so that DuckDB sees only its Arrow stream interface.

    That interface is the only way in which DuckDB can read a Polars table without pyarrow.
    """
    return SimpleNamespace(__arrow_c_stream__=table.__arrow_c_stream__)


def _ranks(categories: Iterable[object]) -> Order:
    return Order(f"the categories {list(categories)}", "BIGINT")


def _from_pandas(pd: Any, table: Any, place: int, sorts: bool) -> Prepared:
    column = table.iloc[:, place].reset_index(drop=True)
    if isinstance(column.dtype, pd.ArrowDtype) and sorts:
        column = column.array.__arrow_array__().to_pandas(integer_object_nulls=True)
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, categories = column.cat.codes, column.cat.categories
        if not sorts:
            texts = np.array([*map(cell_text, categories), None], object)
            return Prepared(pd.Series(texts[codes], dtype=object), is_text=True)
        if column.cat.ordered:
            return Prepared(codes.astype("Int64").mask(codes < 0), _ranks(categories))
        column = column.astype(object)
    if sorts and isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if sorts and pd.api.types.infer_dtype(column) in ("timedelta", "timedelta64"):
        durations = pd.to_timedelta(column).to_numpy("m8[ns]")
        return Prepared(
            pd.arrays.IntegerArray(durations.view("i8"), np.isnat(durations)), DURATIONS
        )
    if sorts and isinstance(column.dtype, pd.DatetimeTZDtype):
        return Prepared(column.dt.tz_convert(None))
    if column.dtype.kind in "biufmM" and not isinstance(column.dtype, pd.SparseDtype):
        return Prepared(column.astype(np.float32) if column.dtype == np.float16 else column)
    cells = column.to_numpy(object, copy=True)
    cells[column.isna().to_numpy(bool)] = None
    if pd.api.types.infer_dtype(cells) == "string":
        return Prepared(pd.Series(cells, dtype=object))
    return Prepared(pd.Series(list(map(cell_text, cells)), dtype=object), is_text=True)


def _from_polars(pl: Any, table: Any, place: int, sorts: bool) -> Prepared:
    column = table.to_series(place)
    if sorts and column.dtype == pl.Enum:
        return Prepared(column.to_physical(), _ranks(column.dtype.categories))
    if sorts and column.dtype == pl.Duration:
        return Prepared(column.dt.total_nanoseconds(), DURATIONS)
    if sorts and column.dtype == pl.Datetime and column.dtype.time_zone:
        return Prepared(column.dt.convert_time_zone("UTC").dt.replace_time_zone(None))
    if column.dtype == pl.Object:
        return Prepared(pl.Series(list(map(cell_text, column)), dtype=pl.String), is_text=True)
    return Prepared(column.cast(pl.Float32) if str(column.dtype) == "Float16" else column)


def _from_arrow(pa: Any, table: Any, place: int, sorts: bool) -> Prepared:
    column = table.column(place)
    if sorts and pa.types.is_dictionary(column.type) and column.type.ordered:
        column = pa.chunked_array(getattr(column, "chunks", [column]), column.type).combine_chunks()
        return Prepared(column.indices, _ranks(column.dictionary.to_pylist()))
    if sorts and pa.types.is_duration(column.type):
        return Prepared(column.cast(pa.duration("ns")).cast(pa.int64()), DURATIONS)
    if sorts and pa.types.is_timestamp(column.type):
        return Prepared(column.cast(pa.timestamp(column.type.unit)))
    return Prepared(column.cast(pa.float32()) if pa.types.is_float16(column.type) else column)


PREPARERS = {"pandas": _from_pandas, "polars": _from_polars, "pyarrow": _from_arrow}
