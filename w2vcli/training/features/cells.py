"""Splits a cell of a feature table into its values. A cell holds one value or a list of values."""

import ast
import re
from contextlib import suppress

from w2vcli.corpus.sources.files import GAP
from w2vcli.model.whole_floats import as_whole

# Python, JSON, NumPy, PostgreSQL and Spark print lists in these brackets. Round brackets count as a
# list only if a quote follows the opening bracket, because MovieLens has the label
# "(no genres listed)".
PRINTED_LIST = re.compile(r"\[.*\]|\{.*\}|\(['\"].*\)", re.DOTALL)
ITEM = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^,\s\[\]][^,\[\]]*""")
SPACED_NUMBERS = re.compile(r"[-+.\de\s]+")  # NumPy prints no commas.


def values_in(cell: str | None) -> list[str]:
    """Returns a cell's non-empty values, with whole floats such as "7.0" changed to "7".

    A list may be written as a|b, ['a', 'b'], ['a' 'b'], [a, b] or {a,b}. If the file stores real
    lists, as Parquet does, the table reader has put `GAP`, a NUL character, before each value.
    """
    if not cell:
        return []
    if cell.startswith(GAP):
        values = cell.split(GAP)
    elif not PRINTED_LIST.fullmatch(cell):
        values = cell.split("|")
    elif SPACED_NUMBERS.fullmatch(inside := cell[1:-1]):
        values = [number.removesuffix(".") for number in inside.split()]
    else:
        values = list(map(_unquoted, ITEM.findall(inside)))
    return [as_whole(text) for value in values if (text := value.strip())]


def _unquoted(item: str) -> str:
    if item[0] not in "'\"" or item[-1] != item[0]:
        return item
    if "\\" in item:
        with suppress(ValueError, SyntaxError):
            return str(ast.literal_eval(item.replace("\\/", "/")))  # JSON may escape a slash.
    return item[1:-1]
