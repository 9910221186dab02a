"""The formats of edges that describe themselves. They are read by their own rules."""

import re
from dataclasses import dataclass

from w2vcli.errors import W2VError

MATRIX_MARKET = re.compile(
    r"%+MatrixMarket +\w+ +(\w+) +(\w+) +([\w-]+).*\n(?:[ \t]*(?:%.*)?\n)*"
    r"[ \t]*(\d+)[ \t]+(\d+)[ \t]*(\d*).*\n",
    re.IGNORECASE,
)
KONECT = re.compile(r"% *(sym|asym|bip)\b[ \t]*(\w*).*\n(?:%.*\n)*")
DIMACS = re.compile(r"(?:(?:c(?: .*)?)?\n)*p [a-z]+ +\d+ +\d+ *\n")
# In KONECT's other kinds of network, the third field is a rating or a sign.
KONECT_WEIGHTS = ("unweighted", "positive", "posweighted", "multiposweighted")


@dataclass(frozen=True)
class Declared:
    """What a list of edges says about itself."""

    length: int = 0  # This many characters stand above the first edge.
    has_values: bool = False  # Any third field is a weight.
    has_two_sides: bool = False
    is_symmetric: bool = False  # Each edge is listed once, and goes both ways.
    nodes: range = range(0)  # These nodes exist, even if no edge names them.
    edges: int | None = None
    marks: str = "#%"  # A comment starts with one of these.


def declared_in(head: str, name: str) -> Declared:
    if found := MATRIX_MARKET.match(head):
        layout, values, symmetry, rows, columns, entries = map(str.lower, found.groups())
        if layout != "coordinate":
            raise W2VError(f"{name} is a dense matrix; save it in the coordinate format")
        if values == "complex" or symmetry == "skew-symmetric":
            kind = "complex" if values == "complex" else "negative"
            raise W2VError(f"{name} has {kind} values, which are no weights; save abs(matrix)")
        kinds = values != "pattern", rows != columns, symmetry != "general"
        return Declared(found.end(), *kinds, range(1, int(rows) + 1), int(entries or 0))
    if found := KONECT.match(head):
        if found[2] == "dynamic":
            raise W2VError(f"{name} lists edges that come and go; give the edges of one moment")
        kinds = found[2] in KONECT_WEIGHTS, found[1] == "bip", found[1] == "sym"
        return Declared(found.end(), *kinds)
    return Declared(found.end(), marks="c") if (found := DIMACS.match(head)) else Declared()
