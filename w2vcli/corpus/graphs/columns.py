"""Decides which fields of a list hold an edge's ends and its weight, and refuses to guess."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from w2vcli.config.settings import Settings
from w2vcli.corpus.tables.part import place_of, places_of
from w2vcli.errors import SettingsError, W2VError
from w2vcli.files.inputs import excerpt

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?")
MISSING = ("na", "nan", "null", "none")
USUAL_HEADERS = (("source", "target"), ("src", "dst"), ("from", "to"))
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


@dataclass
class Sample:
    """The start of one list."""

    name: str
    header: list[str] | None
    rows: Sequence[Sequence[str]]
    width: int

    def cells(self, place: int) -> list[str]:
        return [row[place] for row in self.rows if place < len(row) and row[place]]

    def has_numbers(self, place: int) -> bool:
        cells = [cell for cell in self.cells(place) if cell.casefold() not in MISSING]
        return bool(cells) and all(map(NUMBER.fullmatch, cells))

    def find(self, field: str) -> int | None:
        """Returns the place of a field that is given by its name, or else by its number."""
        if self.header and places_of(field, self.header):
            return place_of(field, self.header, self.name)
        is_number = field.isdecimal() and len(field) < 9 and 1 <= int(field) <= self.width
        return int(field) - 1 if is_number else None

    def shown(self) -> str:
        return excerpt(", ".join(self.header or next(iter(self.rows), [])))


def choose_columns(sample: Sample, options: EdgeOptions, has_values: bool = False) -> Columns:
    """With `has_values`, the list's format says that its third field is a weight."""
    ends = [sample.find(end) for end in options.ends]
    if None in ends and options.insists:
        raise _no_field(sample, options.ends[ends.index(None)])
    places = [end for end in ends if end is not None] if ends and None not in ends else []
    source, target = places or _first_two(sample, options)
    if source == target:
        raise SettingsError(f"`ends` names one field of {sample.name} twice")
    return Columns(source, target, _weight(sample, options, (source, target), has_values))


def _first_two(sample: Sample, options: EdgeOptions) -> tuple[int, int]:
    """Returns the first two fields, unless another one may as well be an end."""
    weight = sample.find(options.settings.weight or "weight") if sample.header else None
    others = [at for at in range(2, sample.width) if sample.cells(at) and at != weight]
    cure = "name the two ends, as in `ends='{}'`"
    if others and sample.header:
        first, second = sample.header[:2]
        is_pair = (is_end_name(first) and is_end_name(second)) or _is_one_stem(first, second)
        if _is_key(first) or not is_pair:
            likely = [name for name in sample.header if is_end_name(name) and not _is_key(name)]
            example = ",".join(likely) if len(likely) == 2 else "A,B"
            raise W2VError(
                f"{sample.name} has the columns {sample.shown()}; {cure.format(example)}"
            )
    elif others:
        first_cells = set(sample.cells(0))
        is_tag = len(first_cells) == 1 and sample.has_numbers(1) and not sample.has_numbers(0)
        if is_tag or not (sample.has_numbers(2) or options.settings.weight == "3"):
            example = "2,3" if is_tag else "1,3"
            raise W2VError(
                f"{sample.name}: {sample.shown()} has {sample.width} fields; {cure.format(example)}"
                ". If a line is a node and its neighbours, use `adjacency`; if names hold spaces, "
                "divide them by tabs"
            )
    return 0, 1


def _weight(sample: Sample, options: EdgeOptions, ends: tuple[int, int], has_values: bool) -> int:
    if (given := options.settings.weight) == "none":
        return -1
    if given and (place := sample.find(given)) is not None and place not in ends:
        return place
    if given and "weight" not in options.remembered:
        if sample.find(given) is None:
            raise _no_field(sample, given, "weight")
        raise SettingsError(f"`weight={given!r}` is one of the edge's ends in {sample.name}")
    names = sample.header or [""] * sample.width
    others = [at for at in range(sample.width) if at not in ends]
    for at in others:
        if has_values or names[at].strip().casefold() in ("weight", "weights"):
            return at
    for at in others:
        is_third = at == max(ends) + 1 or (len(others) == 1 and not _is_key(names[at]))
        if (is_third or "weight" in names[at].casefold()) and sample.has_numbers(at):
            lists = "" if sample.header else "; if each is a neighbour, use `adjacency`"
            field = names[at] or str(at + 1)
            raise W2VError(
                f"{sample.name}: besides the ends, the field {field!r} holds numbers; use them "
                f"with `weight={field!r}`, or leave them out with `weight='none'`{lists}"
            )
    return -1


def _no_field(sample: Sample, field: str, option: str = "ends") -> W2VError:
    kind = W2VError if option == "ends" else SettingsError
    fields = f"its fields are {sample.shown()}"
    if not sample.header:
        fields = f"it has no header, so give numbers up to {sample.width} for {sample.shown()}"
    return kind(f"`{option}`: {sample.name} has no field named {field!r}; {fields}")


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


def is_header(first: Sequence[str], rest: Sequence[Sequence[str]]) -> bool:
    """Returns whether a first row names the columns: it is unlike the rows below it."""
    if tuple(cell.casefold() for cell in first[:2]) in USUAL_HEADERS:
        return True
    names = {cell for row in rest for cell in row}
    if not rest or any(_is_value(cell) or cell in names for cell in first if cell):
        return False
    below = Sample("", None, rest, len(first))
    if any(below.has_numbers(at) for at, cell in enumerate(first) if cell):
        return True
    ends = [cell for cell in first if is_end_name(cell) and len(cell) > 1]
    if len(ends) < 2 and len(first) > 1 and len(first[0]) > 2 and _is_one_stem(*first[:2]):
        ends = list(first[:2])
    # user1 and geneA are nodes if user2 and geneC follow.
    stems = {_stem(name) for name in names}
    return len(ends) > 1 and stems.isdisjoint(_stem(end) for end in ends if _stem(end) != end)


def _is_value(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell)) or cell.casefold() in MISSING


def _stem(name: str) -> str:
    return re.sub(r"[ ._-]*(\d+|(?<=[a-z ._-])[A-Z]|(?<=[ ._-])[a-z])$", "", name)
