"""The one rule by which a typed value in a table becomes a token, as SQL for DuckDB.

`as_word` and `corpus/sources/column.py` apply it to Python's values.
"""

import re

from w2vcli.model.vocabulary import LARGEST_ID

LIST = re.compile(r"\[\d*\]$")


def is_scalar(kind: str) -> bool:
    """Returns whether a value of this DuckDB type can be a token."""
    return not LIST.search(kind) and not kind.startswith(("STRUCT", "MAP", "UNION"))


def as_text(value: str, kind: str = "VARCHAR") -> str:
    """Returns SQL for a value's text. A whole number gets no decimals, and NaN is missing."""
    if kind in ("DOUBLE", "FLOAT"):
        return f"""CASE WHEN {value} = trunc({value}) AND abs({value}) < {LARGEST_ID}
            THEN {value}::HUGEINT::VARCHAR ELSE nullif({value}, 'nan')::VARCHAR END"""
    if kind.startswith("DECIMAL"):
        return rf"regexp_replace({value}::VARCHAR, '\.0+$', '')"
    return f"decode({value})" if kind == "BLOB" else f"{value}::VARCHAR"


def literal(text: str | None) -> str:
    """Returns SQL for a constant. It is in hexadecimal, so no text can be taken for SQL."""
    if text is None:
        return "NULL::VARCHAR"
    return f"decode(unhex('{text.encode(errors='replace').hex()}'))"
