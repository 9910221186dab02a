"""Decides which fields of a list hold an edge's ends and its weight, and refuses to guess."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from w2vcli.config.settings import Settings
from w2vcli.errors import SettingsError, W2VError
from w2vcli.files.tables.cells import NUMBER, are_numbers
from w2vcli.files.tables.dialect import Dialect

# These words say which end a column is, and not what kind of node.
ROLE = re.compile(
    r"source|src|from|start|head|origin|parent|sender|caller|citing|follower|first"
    r"|target|tgt|dst|dest|destination|to|end|tail|child|receiver|recipient|callee|cited"
    r"|followe[ed]|second|other|row|col|id|\d+|[abijuvxy]"
)
KIND = re.compile(r"node|vertex|user|item|name|gene|protein|movie|product|neighbou?rs?")
NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+")
GLUED = re.compile(r"(from|to|source|target)?(node|user|item|movie)(id)?")

Sides = tuple[str, str]  # These name the two kinds of node of a bipartite graph.


@dataclass(frozen=True)
class EdgeOptions:
    """How to read lists of edges. What is `remembered` holds only for a list that it fits."""

    settings: Settings
    remembered: Collection[str] = ()  # These settings come from a model.
    sides: Sides | None = None  # A model has these.

    @property
    def ends(self) -> list[str]:
        return self.settings.ends.split(",") if self.settings.ends else []

    @property
    def insists(self) -> bool:
        """Whether the user has said where the ends are."""
        return bool(self.ends) and "ends" not in self.remembered


class Columns(NamedTuple):
    """The places of the fields, from 0."""

    source: int
    target: int
    weight: int  # This is -1 if there is none.


def choose_columns(table: Dialect, options: EdgeOptions, has_values: bool = False) -> Columns:
    """With `has_values`, the list's format says that its third field is a weight."""
    ends = [table.find(end) for end in options.ends]
    if None in ends and options.insists:
        raise _no_field(table, options.ends[ends.index(None)])
    places = [end for end in ends if end is not None] if ends and None not in ends else []
    source, target = places or _first_two(table, options)
    if source == target:
        raise SettingsError(f"`ends` names one field of {table.name} twice")
    return Columns(source, target, _weight(table, options, (source, target), has_values))


def _first_two(table: Dialect, options: EdgeOptions) -> tuple[int, int]:
    """Returns the first two fields, unless another one may as well be an end."""
    weight = table.find(options.settings.weight or "weight") if table.header else None
    others = [at for at in range(2, table.width) if table.cells(at) and at != weight]
    cure = "name the two ends, as in `ends='{}'`"
    if others and table.header:
        first, second = table.header[:2]
        is_pair = (is_end_name(first) and is_end_name(second)) or _is_one_stem(first, second)
        if _is_key(first) or not is_pair:
            likely = [name for name in table.header if is_end_name(name) and not _is_key(name)]
            example = ",".join(likely) if len(likely) == 2 else "A,B"
            raise W2VError(f"{table.name} has the columns {table.shown()}; {cure.format(example)}")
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
                f"{table.name}: {table.shown()} has {table.width} fields; {cure.format(example)}"
                ". If a line is a node and its neighbours, use `adjacency`; if names hold spaces, "
                "divide them by tabs"
            )
    return 0, 1


def _weight(table: Dialect, options: EdgeOptions, ends: tuple[int, int], has_values: bool) -> int:
    if (given := options.settings.weight) == "none":
        return -1
    if given and (place := table.find(given)) is not None and place not in ends:
        return place
    if given and "weight" not in options.remembered:
        if table.find(given) is None:
            raise _no_field(table, given, "weight")
        raise SettingsError(f"`weight={given!r}` is one of the edge's ends in {table.name}")
    names = table.header or [""] * table.width
    others = [at for at in range(table.width) if at not in ends]
    for at in others:
        if has_values or names[at].strip().casefold() in ("weight", "weights"):
            return at
    for at in others:
        is_third = at == max(ends) + 1 or (len(others) == 1 and not _is_key(names[at]))
        if (is_third or "weight" in names[at].casefold()) and are_numbers(table.cells(at)):
            lists = "" if table.header else "; if each is a neighbour, use `adjacency`"
            field = names[at] or str(at + 1)
            raise W2VError(
                f"{table.name}: besides the ends, the field {field!r} holds numbers; use them "
                f"with `weight={field!r}`, or leave them out with `weight='none'`{lists}"
            )
    return -1


def _no_field(table: Dialect, field: str, option: str = "ends") -> W2VError:
    kind = W2VError if option == "ends" else SettingsError
    fields = f"its fields are {table.shown()}"
    if not table.header:
        fields = f"it has no header, so give numbers up to {table.width} for {table.shown()}"
    return kind(f"`{option}`: {table.name} has no field named {field!r}; {fields}")


def _parts(name: str) -> list[str]:
    parts = (part.casefold() for part in NAME_PART.findall(name))
    glued = ((GLUED.fullmatch(part), part) for part in parts)
    return [one for found, part in glued for one in (found.groups() if found else [part]) if one]


def _is_key(name: str) -> bool:
    """Returns whether a column only numbers its rows."""
    return set(_parts(name)) <= {"id", "index", "edge", "key", "unnamed", "0"}


def is_end_name(name: str) -> bool:
    """Returns whether a header would give this name to an end."""
    parts = _parts(name)
    return bool(parts) and all(ROLE.fullmatch(part) or KIND.fullmatch(part) for part in parts)


def is_one_kind(first: str, second: str) -> bool:
    """Returns whether two columns are named as the ends of an edge between like nodes."""
    kinds = ([part for part in _parts(n) if not ROLE.fullmatch(part)] for n in (first, second))
    return next(kinds) == next(kinds)


def _is_one_stem(first: str, second: str) -> bool:
    return is_one_kind(first, second) and not any(map(NUMBER.fullmatch, (first, second)))
