"""Parses the headers of graph formats that describe themselves: Matrix Market, KONECT, DIMACS."""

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
    """What an input says about its graph, apart from the edges. The defaults declare nothing.

    These facts come from a file's header, or from a SciPy sparse matrix or a NetworkX graph.
    """

    length: int = 0  # The number of characters before the first edge.
    has_values: bool = False  # A third field, if there is one, is a weight.
    has_two_sides: bool = False  # The graph is bipartite.
    is_symmetric: bool = False  # Each edge is listed once, and goes both ways.
    nodes: range = range(0)  # These nodes exist, even if no edge names them.
    edges: int | None = None  # The number of entries that the list must have.
    marks: str = "#%"  # A comment starts with one of these.


def declared_in(head: str, name: str) -> Declared:
    """Returns what `head`, the first lines of the file `name`, declares about the graph.

    Raises:
        W2VError: The file is a dense, complex or skew-symmetric Matrix Market matrix, or a dynamic
            KONECT network.
    """
    if found := MATRIX_MARKET.match(head):
        layout, values, symmetry, rows, columns, entries = map(str.lower, found.groups())
        if layout != "coordinate":
            raise W2VError(f"{name} is a dense matrix; save it in the coordinate format")
        if values == "complex" or symmetry == "skew-symmetric":
            kind = "complex" if values == "complex" else "negative"
            raise W2VError(
                f"{name} has {kind} values, which cannot be edge weights; save abs(matrix)"
            )
        kinds = values != "pattern", rows != columns, symmetry != "general"
        return Declared(found.end(), *kinds, range(1, int(rows) + 1), int(entries or 0))
    if found := KONECT.match(head):
        if found[2] == "dynamic":
            raise W2VError(
                f"{name} is a dynamic network, whose edges come and go; give only the edges that "
                "exist at one point in time"
            )
        kinds = found[2] in KONECT_WEIGHTS, found[1] == "bip", found[1] == "sym"
        return Declared(found.end(), *kinds)
    return Declared(found.end(), marks="c") if (found := DIMACS.match(head)) else Declared()
