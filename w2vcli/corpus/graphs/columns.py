"""Decides which columns of an edge list hold the source, the target and the weight.

If the choice is ambiguous, the user gets an error that asks for `ends` or `weight`.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from w2vcli.config.settings import Settings
from w2vcli.errors import SettingsError, W2VError
from w2vcli.files.tables.cells import NUMBER, are_numbers
from w2vcli.files.tables.dialect import Dialect

# Parts of a column name that say which end of the edge the column holds, but not what kind of node.
ROLE = re.compile(
    r"source|src|from|start|head|origin|parent|sender|caller|citing|follower|first"
    r"|target|tgt|dst|dest|destination|to|end|tail|child|receiver|recipient|callee|cited"
    r"|followe[ed]|second|other|row|col|id|\d+|[abijuvxy]"
)
# Parts of a column name that say what kind of node the column holds.
KIND = re.compile(r"node|vertex|user|item|name|gene|protein|movie|product|neighbou?rs?")
NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+")
# Names whose parts are written without a separator, such as fromnodeid.
GLUED = re.compile(r"(from|to|source|target)?(node|user|item|movie)(id)?")

Sides = tuple[str, str]  # The names of the two kinds of node in a bipartite graph.


@dataclass(frozen=True)
class EdgeOptions:
    """How to read edge lists.

    If `ends` or `weight` is inherited from a model, and an edge list lacks the columns that the
    setting names, the setting is ignored for that edge list.
    """

    settings: Settings
    remembered: Collection[str] = ()  # The names of the settings that are inherited from a model.
    sides: Sides | None = None  # The sides of that model, if it is bipartite.

    @property
    def ends(self) -> list[str]:
        """The names or numbers of the source and target columns, or [] if `ends` is not set."""
        return self.settings.ends.split(",") if self.settings.ends else []

    @property
    def has_explicit_ends(self) -> bool:
        """Whether `ends` was given by the user, and not inherited from a model."""
        return bool(self.ends) and "ends" not in self.remembered


class Columns(NamedTuple):
    """The positions of an edge's fields, counted from 0."""

    source: int
    target: int
    weight: int  # This is -1 if the edges have no weights.


def choose_columns(table: Dialect, options: EdgeOptions, has_values: bool = False) -> Columns:
    """Returns the positions of the source, target and weight columns.

    Args:
        table: The edge list's dialect, with its header and sample rows.
        options: Supplies the settings `ends` and `weight`.
        has_values: Whether the list's format declares that a third field is a weight.

    Raises:
        W2VError: `ends` names a missing column, or the ends or the weight are ambiguous.
        SettingsError: `ends` names one column twice, or `weight` names a missing column or an end.
    """
    ends = [table.find(end) for end in options.ends]
    if None in ends and options.has_explicit_ends:
        raise _no_field(table, options.ends[ends.index(None)])
    places = [end for end in ends if end is not None] if ends and None not in ends else []
    source, target = places or _first_two(table, options)
    if source == target:
        raise SettingsError(f"`ends` names the same field of {table.name} twice")
    return Columns(source, target, _weight(table, options, (source, target), has_values))


def _first_two(table: Dialect, options: EdgeOptions) -> tuple[int, int]:
    """Returns the positions of the first two columns, as the source and the target.

    Raises W2VError if the table has a further column that might be the source or the target.
    """
    weight = table.find(options.settings.weight or "weight") if table.header else None
    others = [at for at in range(2, table.width) if table.cells(at) and at != weight]
    fix = "name the source and target columns, as in `ends='{}'`"
    if others and table.header:
        first, second = table.header[:2]
        is_pair = (is_end_name(first) and is_end_name(second)) or _is_one_stem(first, second)
        if _is_key(first) or not is_pair:
            likely = [name for name in table.header if is_end_name(name) and not _is_key(name)]
            example = ",".join(likely) if len(likely) == 2 else "A,B"
            raise W2VError(f"{table.name} has the columns {table.shown()}; {fix.format(example)}")
    elif others:
        first_cells = set(table.cells(0))
        is_tag = (
            len(first_cells) == 1
            and are_numbers(table.cells(1))
            and not are_numbers(table.cells(0))
        )
        if is_tag or not (are_numbers(table.cells(2)) or options.settings.weight == "3"):
            example = "2,3" if is_tag else "1,3"
            raise W2VError(
                f"{table.name}: {table.shown()} has {table.width} fields; {fix.format(example)}"
                ". If a line is a node and its neighbours, use `adjacency`; if node names contain "
                "spaces, separate the fields with tabs"
            )
    return 0, 1


def _weight(table: Dialect, options: EdgeOptions, ends: tuple[int, int], has_values: bool) -> int:
    """Returns the position of the weight column, or -1 if the edges have no weights."""
    if (given := options.settings.weight) == "none":
        return -1
    if given and (place := table.find(given)) is not None and place not in ends:
        return place
    if given and "weight" not in options.remembered:
        if table.find(given) is None:
            raise _no_field(table, given, "weight")
        raise SettingsError(f"`weight={given!r}` names the source or target column of {table.name}")
    names = table.header or [""] * table.width
    others = [at for at in range(table.width) if at not in ends]
    for at in others:
        if has_values or names[at].strip().casefold() in ("weight", "weights"):
            return at
    for at in others:
        is_third = at == max(ends) + 1 or (len(others) == 1 and not _is_key(names[at]))
        if (is_third or "weight" in names[at].casefold()) and are_numbers(table.cells(at)):
            lists = "" if table.header else "; if they are neighbouring nodes, use `adjacency`"
            field = names[at] or str(at + 1)
            raise W2VError(
                f"{table.name}: the field {field!r} holds numbers that may be edge weights; use "
                f"them with `weight={field!r}`, or leave them out with `weight='none'`{lists}"
            )
    return -1


def _no_field(table: Dialect, field: str, option: str = "ends") -> W2VError:
    kind = W2VError if option == "ends" else SettingsError
    fields = f"its fields are {table.shown()}"
    if not table.header:
        fields = (
            f"it has no header, so give column numbers from 1 to {table.width}; its first row is "
            f"{table.shown()}"
        )
    return kind(f"`{option}`: {table.name} has no field named {field!r}; {fields}")


def _parts(name: str) -> list[str]:
    """Splits a column name into lower-case parts: "fromNodeId" gives from, node and id."""
    parts = (part.casefold() for part in NAME_PART.findall(name))
    glued = ((GLUED.fullmatch(part), part) for part in parts)
    return [one for found, part in glued for one in (found.groups() if found else [part]) if one]


def _is_key(name: str) -> bool:
    """Returns whether the name suggests a column that only numbers the rows, such as edge_id."""
    return set(_parts(name)) <= {"id", "index", "edge", "key", "unnamed", "0"}


def is_end_name(name: str) -> bool:
    """Returns whether the name suggests a source or target column, such as src or user_id."""
    parts = _parts(name)
    return bool(parts) and all(ROLE.fullmatch(part) or KIND.fullmatch(part) for part in parts)


def is_one_kind(first: str, second: str) -> bool:
    """Returns whether two column names suggest the same kind of node.

    For example, user1 and user2 do, and so do source and target, but user and item do not.
    """
    kinds = ([part for part in _parts(n) if not ROLE.fullmatch(part)] for n in (first, second))
    return next(kinds) == next(kinds)


def _is_one_stem(first: str, second: str) -> bool:
    return is_one_kind(first, second) and not any(map(NUMBER.fullmatch, (first, second)))
