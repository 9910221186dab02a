"""Reads a column's values as numbers or dates, in the spellings that a log's times may have."""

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

LEAST_SHARE = 0.8  # A column of prices may have a few other values, such as "on request".
VALUES_AT_ONCE = 1 << 18
MISSING = frozenset({"nan", "nat", "na", "n/a", "#n/a", "<na>", "null", "none", "\\n", "-", "?"})
CURRENCY = "[$¢-¥֏৳฿₠-₿＄￠￡￥￦]"
# Only a currency may come before the number, so that labels such as B12 are not numbers.
AMOUNT = re.compile(
    rf"(?P<sign>-?)(?P<before>[A-Z]{{0,3}}{CURRENCY}\s?|[A-Z]{{3}}\s)?"
    r"(?P<number>-?\.?\d(?:[\d.,]|[\s'’](?=\d{3}))*(?:[eE][-+]?\d+)?)\s?(?P<after>[^\d\s]{0,4})"
)
# The spellings know a comma between thousands, but not 1 299, 1'299 or 1.299,00.
BETWEEN_THOUSANDS = re.compile(r"[\s'’]|\.(?=\d{3}[.,])")
DIGIT = re.compile(r"\d")


class Quantities(NamedTuple):
    """The number that each value stands for, or NaN."""

    numbers: Doubles
    are_dates: bool
    are_money: bool


def quantities(db: Database, values: list[str], sample: list[str]) -> Quantities | None:
    """Returns None unless most of the `sample` are numbers or dates of one spelling and unit."""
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
    """Returns the bare number. A value in another unit stays as it is: 500 g is not above 1 kg."""
    if not (amount := AMOUNT.fullmatch(value)) or _unit(amount) not in (unit, ""):
        return value
    return amount["sign"] + BETWEEN_THOUSANDS.sub("", amount["number"])


def _parsed(db: Database, values: Sequence[str], spelling: str) -> Doubles:
    # DuckDB takes one long text far faster than a list of short ones.
    [numbers] = db.arrays(
        f"SELECT coalesce(({spelling})::DOUBLE, 'nan') "
        "FROM unnest(string_split($text, chr(0))) AS cells(place)",
        text=GAP.join(values),
    )
    return np.asarray(numbers, np.float64)
