"""The types that all table formats share.

`Wanted` tells a format's reader which fields to read, and the reader returns `Part`s, which are
DuckDB queries for those fields.
"""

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
    """The type of the column that a table's rows are ordered by.

    Attributes:
        meaning: What the values are, such as "times" or "numbers". Several tables can be sorted
            together only if they agree in this.
        kind: The DuckDB type in which the query returns the column.
    """

    meaning: str
    kind: str


TEXT_ORDER = Order("text", "VARCHAR")
# A function that chooses the columns to read, in place of `field`. It receives an example value for
# each column name, and returns the chosen names.
Pick = Callable[[Mapping[str, str]], list[str]]


@dataclass
class Part:
    """A DuckDB query for consecutive records of one table.

    The query has a column for each of `Wanted.fields`. All columns are text, except that an order
    column may keep its type. A list is returned as one text, with a NUL before each token.

    Attributes:
        name: The table's name in messages.
        query: The SQL. Run it inside `opened`, with the parameters that `opened` yields.
        find_fault: Is called after the query fails. It returns the number of the bad line and what
            is wrong with the line, or None if it finds no bad line.
        order: The type of the order column.
        columns: The names of all of the table's columns.
        clock: The value of `Wanted.clock`. If set, that field is the query's last column.
        place: Takes a record's index in the query's result, and returns the record's location in
            the table for messages, such as "line 12".
        sheet: The bytes that the query reads from the file `$path` (see `sheets.py`). A part that
            has no sheet must be read before the next part is asked for.
    """

    name: str
    query: str
    parameters: dict[str, object]
    find_fault: Callable[[], str | None] = lambda: None
    order: Order = TEXT_ORDER
    columns: Sequence[str] = ()
    clock: str | None = None
    place: Callable[[int], str] = lambda record: f"row {record + 1}"
    sheet: bytes = b""

    @contextmanager
    def opened(self) -> Iterator[dict[str, object]]:
        """Yields the query's parameters, with any sheet copied to a temporary file.

        Raises:
            W2VError: A query failed inside the `with` block. The message names the table, and the
                bad line if `find_fault` finds one.
        """
        try:
            with copy_of([self.sheet], self.name) if self.sheet else nullcontext() as file:
                yield self.parameters | ({"path": path_of(file.fileno())} if file else {})
        except QueryError as error:
            fault = self.find_fault()
            raise W2VError(f"{self.name}, {fault}" if fault else f"{self.name}: {error}") from error


@dataclass
class Wanted:
    """The fields to read from one table.

    Attributes:
        pick: A function that chooses the columns, in place of `reading.field`.
        partition: The fields that a partitioned table has in its folder names, such as user=7.
        clock: The column that seems to hold the event times, if a log is read without `order_by`.
            The rows are not sorted by this column. It is read to check that they are already in
            order, and to find events that have the same time.
        picked: The columns that `pick` has chosen.
    """

    reading: ReadingJob
    pick: Pick | None = None
    partition: dict[str, str | None] = field(default_factory=dict)
    clock: str | None = None
    picked: list[str] = field(default_factory=list)

    @property
    def reads_all(self) -> bool:
        """Whether all records of a JSON Lines file are searched for field names.

        This is true if `pick` chooses the columns and `reading.by_record` is not set. A feature
        table needs it, because every field is a feature, even one that only a late record has.
        Otherwise the search stops once the wanted fields are found.
        """
        return bool(self.pick) and not self.reading.by_record

    @property
    def order_by(self) -> str | None:
        """The name of the order column: the user's `order_by`, or else the guessed `clock`."""
        return self.reading.order_by or self.clock

    def look_at(self, examples: Mapping[str, str]) -> None:
        """Sets `picked` and `clock`, given an example value for each of the table's columns.

        A format's reader calls this method before it calls `values`.
        """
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
        """The names of the fields to read, in the order of the query's columns.

        The order is `field`, then `group_by` or `id`, then the order column. With `pick`, the
        fields are the picked columns instead.
        """
        how = self.reading
        if self.pick:
            return self.picked
        return [name for name in (*how.fields, *(how.groups or [how.id]), self.order_by) if name]

    def is_in_folders(self, name: str, names: Sequence[str]) -> bool:
        """Returns whether a field is only a partition key, as `user` is in `user=7/a.parquet`.

        `names` lists the table's own columns. If one of them is called `name`, the result is False.
        """
        return bool(places_of(name, list(self.partition))) and not places_of(name, names)

    def values(self, names: Sequence[str], table: str, value_at: Callable[[int], str]) -> list[str]:
        """Returns an SQL expression for each of `fields`.

        Args:
            names: The names of the table's columns.
            table: The table's name in messages.
            value_at: Takes an index into `names`, and returns the SQL for that column.

        Raises:
            W2VError: A field matches no column, or several columns.
        """
        constants = list(map(literal, self.partition.values()))
        return [
            constants[place_of(name, list(self.partition), table)]
            if self.is_in_folders(name, names)
            else value_at(place_of(name, names, table))
            for name in self.fields
        ]


def as_cell(value: str, kind: str = "VARCHAR") -> str:
    """Returns SQL that converts the expression `value`, of the DuckDB type `kind`, to text.

    Any NUL in the text becomes a space, because NULs separate tokens.
    """
    text = as_text(value, kind)
    return f"replace({text}, chr(0), ' ')" if kind.startswith(("VARCHAR", "BLOB", "ENUM")) else text


def as_tokens(values: str, kind: str = "VARCHAR") -> str:
    """Returns SQL that converts a list of items of type `kind` to text, with a NUL before each."""
    return f"chr(0) || array_to_string([{as_cell('t', kind)} FOR t IN {values}], chr(0))"
