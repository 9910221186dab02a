"""What each format hands to DuckDB: the fields that are wanted, and a query for some records."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field

from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.tables.clock import likeliest_clock
from w2vcli.errors import W2VError
from w2vcli.files.columns import as_text, literal
from w2vcli.files.database import QueryError
from w2vcli.files.tables.cells import place_of, places_of
from w2vcli.files.temporary import copy_of, path_of


@dataclass(frozen=True)
class Order:
    """What a table's order column holds, and the DuckDB type in which its query gives it."""

    meaning: str  # Tables can be sorted together only if this is the same for all.
    kind: str


TEXT_ORDER = Order("text", "VARCHAR")
# Given a value of each of a table's columns, this returns the columns to read, in place of `field`.
Pick = Callable[[Mapping[str, str]], list[str]]


@dataclass
class Part:
    """A query for some records, with a column for each field that is wanted.

    All are text, except an order column that has a type. A list becomes its tokens, each with a NUL
    before it.
    """

    name: str
    query: str
    parameters: dict[str, object]
    # After a failure, this finds the faulty line and says what is wrong with it.
    find_fault: Callable[[], str | None] = lambda: None
    order: Order = TEXT_ORDER
    columns: Sequence[str] = ()  # These are the names of all the table's columns.
    clock: str | None = None  # The query's last column is this field, as `Wanted` says.
    # This says where in its table a record is, given its number in the query, from 0.
    place: Callable[[int], str] = lambda record: f"row {record + 1}"
    # The query reads these bytes from the file `$path`. A part without them must be read before
    # the next part is asked for.
    sheet: bytes = b""

    @contextmanager
    def opened(self) -> Iterator[dict[str, object]]:
        """Yields the query's parameters, and names the table and the line in DuckDB's error."""
        try:
            with copy_of([self.sheet], self.name) if self.sheet else nullcontext() as file:
                yield self.parameters | ({"path": path_of(file.fileno())} if file else {})
        except QueryError as error:
            fault = self.find_fault()
            raise W2VError(f"{self.name}, {fault}" if fault else f"{self.name}: {error}") from error


@dataclass
class Wanted:
    """The fields to read from one table."""

    reading: ReadingJob
    pick: Pick | None = None
    # A partitioned table has some fields only in the names of its folders, such as user=7.
    partition: dict[str, str | None] = field(default_factory=dict)
    clock: str | None = None  # This column of times is read only to check the order of the rows.
    picked: list[str] = field(default_factory=list)  # `pick` has chosen these.

    @property
    def reads_all(self) -> bool:
        """Whether every column is wanted, even one that only later records have.

        Features are picked so. Edges are picked too, but by record, and from the first records.
        """
        return bool(self.pick) and not self.reading.by_record

    @property
    def order_by(self) -> str | None:
        return self.reading.order_by or self.clock

    def look_at(self, examples: Mapping[str, str]) -> None:
        """Picks any fields, or the `clock` of an unsorted log, by a value of each column."""
        how, self.clock = self.reading, None
        if self.pick:
            in_folders = {name: value or "" for name, value in self.partition.items()}
            self.picked = self.pick(dict(examples) | in_folders)
        if how.group_by and how.leeway and not (how.order_by or how.keeps_order):
            names = list(examples)
            used = {names[at] for name in self.fields for at in places_of(name, names)}
            self.clock = likeliest_clock({k: v for k, v in examples.items() if k not in used})

    @property
    def fields(self) -> list[str]:
        """The text or token, then the groups or the id, and then the order; or the picked."""
        how = self.reading
        if self.pick:
            return self.picked
        return [name for name in (*how.fields, *(how.groups or [how.id]), self.order_by) if name]

    def is_in_folders(self, name: str, names: Sequence[str]) -> bool:
        return bool(places_of(name, list(self.partition))) and not places_of(name, names)

    def values(
        self, names: Sequence[str], table: str, value_at: Callable[[int], str], cure: str = ""
    ) -> list[str]:
        """Returns SQL for each field. `value_at` gives it for a position among the `names`."""
        constants = list(map(literal, self.partition.values()))
        return [
            constants[place_of(name, list(self.partition), table)]
            if self.is_in_folders(name, names)
            else value_at(place_of(name, names, table, cure))
            for name in self.fields
        ]


def as_cell(value: str, kind: str = "VARCHAR") -> str:
    """Returns SQL for a value's text, without the NULs that separate tokens."""
    text = as_text(value, kind)
    return f"replace({text}, chr(0), ' ')" if kind.startswith(("VARCHAR", "BLOB", "ENUM")) else text


def as_tokens(values: str, kind: str = "VARCHAR") -> str:
    return f"chr(0) || array_to_string([{as_cell('t', kind)} FOR t IN {values}], chr(0))"
