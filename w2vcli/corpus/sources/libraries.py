"""Recognises the tables and columns of pandas, Polars, Arrow and NumPy, without importing them."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

LIBRARIES = ("pandas", "polars", "pyarrow", "numpy", "networkx")
CELLS_AT_ONCE = 1 << 12


def library_of(value: object) -> str | None:
    """Returns which of `LIBRARIES` defines the value's class or a base class of it, or None."""
    packages = (kind.__module__.partition(".")[0] for kind in type(value).__mro__)
    return next((package for package in packages if package in LIBRARIES), None)


def is_frame(value: object) -> bool:
    """Returns whether the value is a pandas or Polars data frame, or an Arrow-compatible table."""
    if library_of(value) in ("pandas", "polars"):
        return hasattr(type(value), "columns")
    return hasattr(type(value), "__arrow_c_stream__") and hasattr(type(value), "schema")


def is_column(value: Any) -> bool:
    """Returns whether the value is a Series, an Index or a one-dimensional array.

    A NumPy array counts only if it holds strings, bytes or objects.
    """
    if (library := library_of(value)) in ("polars", "pyarrow"):
        return hasattr(value, "null_count") and not is_frame(value)
    if library == "numpy":
        return bool(getattr(value, "ndim", 0) == 1 and value.dtype.kind in "OUST")
    return library == "pandas" and hasattr(type(value), "tolist")


def is_matrix(value: Any) -> bool:
    """Returns whether this is an array or a tensor of two dimensions, dense or sparse."""
    return not is_frame(value) and getattr(value, "ndim", 0) == 2


def column_names(table: Any) -> list[str]:
    """Returns the names of the columns of a pandas, Polars or Arrow table."""
    if library_of(table) == "pandas":
        return list(map(str, table.columns))
    if library_of(table) == "polars":
        return list(table.collect_schema() if hasattr(table, "collect_schema") else table.columns)
    return list(getattr(table.schema, "names", []))


def column_types(table: Any) -> dict[str, object]:
    """Returns the type of each column of a pandas, Polars or Arrow table."""
    if library_of(table) == "polars":
        return dict(table.collect_schema() if hasattr(table, "collect_schema") else table.schema)
    types = table.dtypes if library_of(table) == "pandas" else table.schema.types
    return dict(zip(column_names(table), types, strict=True))


def cells_of(column: Any) -> Iterable[Any]:
    """Returns a column's cells, with Polars and Arrow values converted to Python objects."""
    if (library := library_of(column)) not in ("polars", "pyarrow"):
        return (cell for cell in column)
    runs = (column.slice(at, CELLS_AT_ONCE) for at in range(0, len(column), CELLS_AT_ONCE))
    return chain.from_iterable(r.to_list() if library == "polars" else r.to_pylist() for r in runs)
