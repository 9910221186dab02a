"""Runs DuckDB with a memory limit, without downloading extensions or leaving files behind.

No name of a file or a field is ever pasted into SQL. Such a name is passed as a query parameter, or
the query refers to the columns as c0, c1 and so on.
"""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any, TypeVar

from w2vcli.basics.parallel import Pool
from w2vcli.config import limits
from w2vcli.errors import W2VError, import_extra
from w2vcli.files.temporary import needing_room, partial_file, partial_folder

Result = TypeVar("Result")
Row = tuple[Any, ...]

MEMORY = 700_000_000  # A sort of more bytes than this spills to disk.
ADDRESS_SPACE = 900_000_000  # DuckDB needs this many bytes of address space to start.
MOST_THREADS = 4  # Each thread needs its share of the memory.
SESSION_SETTINGS = "SET enable_progress_bar = false; SET TimeZone = 'UTC'"
# The first bytes of a Parquet file that has rows, and of one that has none.
PARQUET = (b"PAR1\x15", b"PAR1\x19")


class QueryError(W2VError):
    """DuckDB could not read what it was given."""


class Database:
    """A DuckDB connection whose queries Ctrl-C can interrupt.

    The keyword arguments of a method are the query's parameters: `mark=...` fills in `$mark`. A
    query that fails for lack of memory or with an I/O error raises W2VError, and any other failed
    query raises QueryError.
    """

    def __init__(self, connection: Any, pool: Pool) -> None:
        self._connection = connection
        self._pool = pool

    def run(self, sql: str, **parameters: object) -> list[Row]:
        """Runs a query, and returns all its rows."""
        return self._call(lambda: list(self._connection.execute(sql, parameters).fetchall()))

    def batches(self, sql: str, rows: int, **parameters: object) -> Iterator[list[Row]]:
        """Runs a query, and returns an iterator over its result in lists of at most `rows` rows."""
        result = self._call(partial(self._connection.execute, sql, parameters))
        return iter(partial(self._call, partial(result.fetchmany, rows)), [])

    def batches_on_this_thread(
        self, sql: str, rows: int, **parameters: object
    ) -> Iterator[list[Row]]:
        """Like `batches`, but runs on the calling thread, so several threads can query at once.

        Ctrl-C cannot interrupt such a query, so the query should be short.
        """
        with _own_errors(), closing(self._connection.cursor()) as cursor:
            cursor.execute(SESSION_SETTINGS).execute(sql, parameters)
            yield from iter(partial(cursor.fetchmany, rows), [])

    def arrays(self, sql: str, **parameters: object) -> list[Any]:
        """Runs a query, and returns each column of its result as a NumPy array."""
        columns = self._call(lambda: self._connection.execute(sql, parameters).fetchnumpy())
        return list(columns.values())

    def columns(self, relation: str, **parameters: object) -> dict[str, str]:
        """Returns the DuckDB type of each column of a table or subquery, by column name."""
        return {row[0]: row[1] for row in self.run(f"DESCRIBE FROM {relation}", **parameters)}

    def register(self, name: str, table: object) -> None:
        """Makes a table in memory, such as a data frame, available to queries under `name`."""
        self._call(partial(self._connection.register, name, table))

    def _call(self, work: Callable[[], Result]) -> Result:
        """Runs `work` on another thread, so that the calling thread can handle Ctrl-C."""
        task = self._pool.submit(work)
        try:
            while not task.wait(0.1):
                pass
            with _own_errors():
                return task.result()
        finally:
            while not task.wait(0.02):
                self._connection.interrupt()


@contextmanager
def _own_errors() -> Iterator[None]:
    """Turns DuckDB's errors into QueryError, or into W2VError with advice on memory and disk."""
    duckdb = import_extra("duckdb", "tables")
    try:
        yield
    except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
        # DuckDB also says "out of memory" if the disk has no room for the data that it spills.
        if isinstance(error, duckdb.IOException) or "offload" in _first_line(error):
            fix = f"if {tempfile.gettempdir()} is full, set TMPDIR"
        else:
            fix = "use fewer `threads`, or save a Parquet file with smaller row groups"
        raise W2VError(f"{_first_line(error)}; {fix}") from error
    except duckdb.Error as error:
        raise QueryError(_first_line(error)) from error


@contextmanager
def database(threads: int, *, spills: bool = True) -> Iterator[Database]:
    """Opens an in-memory database for the duration of a `with` block.

    Args:
        threads: The number of threads for DuckDB, capped at `MOST_THREADS`.
        spills: Whether the queries can spill to disk, as a sort can. Their memory is then capped at
            `MEMORY`. Queries that only stream rows cannot spill, so they may use all usable memory.

    Raises:
        W2VError: DuckDB is not installed, the address space is too small for it, or its temporary
            folder cannot be created.
    """
    memory = limits.usable_memory()
    # With too little address space, DuckDB would abort the process as it starts.
    if "duckdb" not in sys.modules:
        limits.require_address_space(ADDRESS_SPACE, "a table")
    duckdb = import_extra("duckdb", "tables")
    with ExitStack() as stack:
        # DuckDB spills to a temporary folder, in which this process keeps a file locked. If the
        # process is killed, the lock is released, which tells a later run to remove the folder.
        with needing_room("create DuckDB's temporary folder"):
            place = os.path.join(tempfile.gettempdir(), f"w2v-{os.getuid()}")
            folder = stack.enter_context(partial_folder(place))
            os.chmod(folder, 0o700)
            stack.enter_context(partial_file(os.path.join(folder, "lock")))
        settings = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            # DuckDB's file cache is keyed by path and modification time, and our files reuse paths
            # such as /dev/fd/5.
            "enable_external_file_cache": False,
            "memory_limit": f"{min(MEMORY, memory // 2) if spills else memory}B",
            "temp_directory": folder,
            "threads": min(threads, MOST_THREADS),
        }
        connection = stack.enter_context(closing(duckdb.connect(config=settings)))
        connection.execute(SESSION_SETTINGS)
        # Read pandas columns of dtype object as text, without guessing a type from a sample.
        connection.execute("SET pandas_analyze_sample = 0")
        yield Database(connection, stack.enter_context(closing(Pool(1))))


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:300]
