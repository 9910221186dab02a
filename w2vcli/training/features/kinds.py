"""Decides whether a column holds labels, numbers, dates or text, and turns values into features.

A label is one feature. A number or a date gets a feature for each quantile band that contains it. A
text gets a feature for each of its words. An integer or a text also gets one feature for its exact
value, as a label does.

The decision uses the text of the values and not the types in the file, so a table is read the same
way in every file format.
"""

import re
from dataclasses import dataclass

import numpy as np

from w2vcli.basics.arrays import Doubles, Flags, Ints
from w2vcli.basics.csr import CSR
from w2vcli.files.database import Database
from w2vcli.training.features.quantities import MISSING, Quantities, quantities
from w2vcli.training.features.titles import words_in

LABELS, NUMBERS, DATES, TEXT = "labels", "numbers", "dates", "text"
SAMPLE = 1000  # A column's kind is decided from up to this many of its distinct values.
# Numbers are divided into 4 wide quantile bands, and also into 16 narrow bands. The wide bands join
# close values that the edge of a narrow band separates.
BANDS = (4, 16)
# Whole numbers may be ids or amounts. The last word of a column's name is the best evidence.
LAST_WORD = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]+)(?=[^A-Za-z]*$)")
ID_NAMES = {"id", "uid", "code", "key", "sku", "ean", "upc", "gtin", "isbn", "zip", "barcode"}
AMOUNT_NAMES = {"price", "cost", "cents", "amount", "year", "age", "weight", "count", "duration"}
# Whole numbers are treated as labels, without bands, if this many tokens share a value on average.
USES_OF_A_CODE = 20
FILLED_RANGE = 0.9  # Serial numbers use at least this share of the numbers in their range.
# These constants tell text from labels, by how often values repeat and by their mean length.
# - If USES_OF_A_LABEL or more tokens share each value on average, as with brands, the values are
#   text only if they have more than WORDS_OF_A_SENTENCE words.
# - If the values repeat less, as with titles, they are text if they have at least
#   WORDS_OF_A_TITLE words.
USES_OF_A_LABEL = 4
WORDS_OF_A_SENTENCE = 6
WORDS_OF_A_TITLE = 1.5


@dataclass(frozen=True)
class Values:
    """The distinct values of a column."""

    column: str
    texts: list[str]
    uses: Ints  # This many tokens have each value.
    tokens: int  # This many tokens have any value.


def features_of(db: Database, values: Values) -> tuple[str, list[CSR]]:
    """Returns the column's kind, and the features of its values.

    The features come in one or more tables, such as one for labels and one for each number of
    bands. Each table lists features for every value in `values.texts`, and has its own numbering.
    """
    texts = values.texts
    sample = texts[:: -(-len(texts) // SAMPLE) or 1]
    is_label = np.ones(len(texts), bool)
    if found := quantities(db, texts, sample):
        is_number = np.isfinite(found.numbers)
        are_whole = _are_whole(found)
        if are_whole and _are_codes(values, found.numbers):
            return LABELS, [_labels(is_label)]
        # A whole number may still be an id or a category, so it gets a label as well as bands.
        is_label = np.where(is_number, are_whole, [text.lower() not in MISSING for text in texts])
        bands = [_bands(found.numbers, values.uses, count) for count in BANDS]
        return DATES if found.are_dates else NUMBERS, [_labels(is_label), *bands]
    if _is_text(values, sample):
        return TEXT, [_labels(is_label), words_in(texts)]
    return LABELS, [_labels(is_label)]


def _are_whole(found: Quantities) -> bool:
    numbers = found.numbers[np.isfinite(found.numbers)]
    return not (found.are_dates or found.are_money or (numbers % 1).any())


def _are_codes(values: Values, numbers: Doubles) -> bool:
    """Returns whether whole numbers name categories or items, so that their order means nothing."""
    name = "".join(LAST_WORD.findall(values.column)).lower()
    if name in ID_NAMES | AMOUNT_NAMES:
        return name in ID_NAMES
    uses, distinct = values.uses.sum(), len(values.texts)
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    are_serial = distinct >= FILLED_RANGE * (high - low + 1) and (low <= 1 or uses == distinct)
    return bool(
        are_serial
        or uses > values.tokens  # A token has several of them, as with tags.
        or uses >= USES_OF_A_CODE * distinct
        or any(text[0] == "0" and text[1:2].isdecimal() for text in values.texts)
    )


def _is_text(values: Values, sample: list[str]) -> bool:
    if values.uses.sum() >= USES_OF_A_LABEL * len(values.texts):
        return sum(len(text.split()) for text in sample) > WORDS_OF_A_SENTENCE * len(sample)
    return len(words_in(sample).members) >= WORDS_OF_A_TITLE * len(sample)


def _labels(is_label: Flags) -> CSR:
    """Gives each value that is flagged in `is_label` a feature of its own."""
    return _one_each(np.arange(len(is_label)), is_label)


def _bands(numbers: Doubles, uses: Ints, count: int) -> CSR:
    """Puts the numbers into at most `count` quantile bands. Equal numbers share a band."""
    is_number = np.isfinite(numbers)
    places = np.unique(numbers, return_inverse=True)[1]
    weights = np.bincount(places, uses * is_number)
    ranks = (weights.cumsum() - weights / 2) / weights.sum()
    return _one_each((count * ranks[places]).astype(np.int64), is_number)


def _one_each(features: Ints, has_one: Flags) -> CSR:
    return CSR(np.append(0, has_one.cumsum()), features[has_one].astype(np.uint32))
