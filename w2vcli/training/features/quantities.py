"""Parses a column's values as numbers or dates.

The accepted formats are `SPELLINGS`, the SQL expressions that parse the numbers or dates by which
an event log is sorted. Here a number may also have a currency or a unit.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from w2vcli.basics.arrays import Doubles, row_slices
from w2vcli.corpus.events.spellings import SPELLINGS
from w2vcli.corpus.sources.files import GAP
from w2vcli.corpus.tables.typed import TIMES
from w2vcli.files.database import Database

# At least this share of a column's values must parse. A column of prices may have a few other
# values, such as "on request".
LEAST_SHARE = 0.8
VALUES_AT_ONCE = 1 << 18
MISSING = frozenset({"nan", "nat", "na", "n/a", "#n/a", "<na>", "null", "none", "\\n", "-", "?"})
CURRENCY = "[$¢-¥֏৳฿₠-₿＄￠￡￥￦]"
# Only a currency may come before the number, so that labels such as B12 are not numbers.
AMOUNT = re.compile(
    rf"(?P<sign>-?)(?P<before>[A-Z]{{0,3}}{CURRENCY}\s?|[A-Z]{{3}}\s)?"
    r"(?P<number>-?\.?\d(?:[\d.,]|[\s'’](?=\d{3}))*(?:[eE][-+]?\d+)?)\s?(?P<after>[^\d\s]{0,4})"
)
# `SPELLINGS` accepts a comma between thousands. This pattern finds the other separators, as in
# 1 299, 1'299 and 1.299,00, so that they can be removed.
BETWEEN_THOUSANDS = re.compile(r"[\s'’]|\.(?=\d{3}[.,])")
DIGIT = re.compile(r"\d")


class Quantities(NamedTuple):
    """A column's values as numbers. A value that could not be parsed is NaN."""

    numbers: Doubles
    are_dates: bool
    are_money: bool


def quantities(db: Database, values: list[str], sample: list[str]) -> Quantities | None:
    """Parses the values as numbers or dates, in the format and unit that fit `sample` best.

    Args:
        db: The DuckDB connection that does the parsing.
        values: The column's distinct values.
        sample: Some of those values, from which the format and the unit are chosen.

    Returns:
        A number for each value, or None if less than `LEAST_SHARE` of the sample can be parsed.
        Placeholders for a missing value, such as "n/a", do not count toward the sample.
    """
    sample = [value for value in sample if value.lower() not in MISSING]
    least = max(LEAST_SHARE * len(sample), 1)
    if sum(bool(DIGIT.search(value)) for value in sample) < least:
        return None
    units = Counter(_unit(found) for value in sample if (found := AMOUNT.fullmatch(value)))
    unit = max(units, key=units.__getitem__, default="")
    bare, fits = [_without_unit(value, unit) for value in sample], {}
    for spelling in SPELLINGS:
        fits[spelling] = np.isfinite(_parsed(db, bare, spelling)).sum()
        if fits[spelling] == len(sample):
            break
    if fits[best := max(fits, key=fits.__getitem__)] < least:
        return None
    numbers = np.concatenate(
        [
            _parsed(db, [_without_unit(value, unit) for value in values[some]], best)
            for some in row_slices(len(values), 1, VALUES_AT_ONCE)
        ]
    )
    return Quantities(numbers, SPELLINGS[best] == TIMES, bool(re.search(CURRENCY, unit)))


def _unit(amount: re.Match[str]) -> str:
    return (amount["before"] or "").strip() + amount["after"]


def _without_unit(value: str, unit: str) -> str:
    """Returns the number in a value, without `unit` and without thousands separators.

    A value in another unit is returned unchanged, so that it fails to parse. Otherwise 500 g would
    rank above 1 kg.
    """
    if not (amount := AMOUNT.fullmatch(value)) or _unit(amount) not in (unit, ""):
        return value
    return amount["sign"] + BETWEEN_THOUSANDS.sub("", amount["number"])


def _parsed(db: Database, values: Sequence[str], spelling: str) -> Doubles:
    # Passing one long string to DuckDB is much faster than passing a list of short strings.
    [numbers] = db.arrays(
        f"SELECT coalesce(({spelling})::DOUBLE, 'nan') "
        "FROM unnest(string_split($text, chr(0))) AS cells(place)",
        text=GAP.join(values),
    )
    return np.asarray(numbers, np.float64)
