"""Builds the DuckDB SQL that turns a typed value of a table into a token.

The rule is that a whole number is written without decimals, so 7 and 7.0 both become "7", and that
NaN is a missing value. `corpus/sources/column.py` applies this rule to Python values, and uses
`as_word` from `model/vocabulary.py` for the whole numbers.
"""

import re

from w2vcli.model.vocabulary import LARGEST_ID

LIST = re.compile(r"\[\d*\]$")


def is_scalar(kind: str) -> bool:
    """Returns whether a value of this DuckDB type can be a token."""
    return not LIST.search(kind) and not kind.startswith(("STRUCT", "MAP", "UNION"))


def as_text(value: str, kind: str = "VARCHAR") -> str:
    """Returns SQL that converts the SQL expression `value`, of the DuckDB type `kind`, to text.

    A whole number is written without decimals, so 7.0 becomes "7". NaN becomes NULL.
    """
    if kind in ("DOUBLE", "FLOAT"):
        return f"""CASE WHEN {value} = trunc({value}) AND abs({value}) < {LARGEST_ID}
            THEN {value}::HUGEINT::VARCHAR ELSE nullif({value}, 'nan')::VARCHAR END"""
    if kind.startswith("DECIMAL"):
        return rf"regexp_replace({value}::VARCHAR, '\.0+$', '')"
    return f"decode({value})" if kind == "BLOB" else f"{value}::VARCHAR"


def literal(text: str | None) -> str:
    """Returns SQL for a text constant, or for NULL if `text` is None.

    The text is written in hexadecimal, so that no part of it can be run as SQL.
    """
    if text is None:
        return "NULL::VARCHAR"
    return f"decode(unhex('{text.encode(errors='replace').hex()}'))"
