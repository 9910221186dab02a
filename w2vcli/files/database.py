"""Runs DuckDB in bounded memory. It downloads nothing, and leaves no file behind.

The names of files and fields reach it as parameters or by position, and never as SQL.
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
ADDRESS_SPACE = 900_000_000
MOST_THREADS = 4  # Each thread needs its share of the memory.
SESSION_SETTINGS = "SET enable_progress_bar = false; SET TimeZone = 'UTC'"
PARQUET = (b"PAR1\x15", b"PAR1\x19")  # A Parquet file starts like this, with rows or without.


class QueryError(W2VError):
    """DuckDB could not read what it was given."""


class Database:
    """A DuckDB connection whose queries Ctrl-C can interrupt."""

    def __init__(self, connection: Any, pool: Pool) -> None:
        self._connection = connection
        self._pool = pool

    def run(self, sql: str, **parameters: object) -> list[Row]:
        return self._call(lambda: list(self._connection.execute(sql, parameters).fetchall()))

    def batches(self, sql: str, rows: int, **parameters: object) -> Iterator[list[Row]]:
        result = self._call(partial(self._connection.execute, sql, parameters))
        return iter(partial(self._call, partial(result.fetchmany, rows)), [])

    def batches_on_this_thread(
        self, sql: str, rows: int, **parameters: object
    ) -> Iterator[list[Row]]:
        """Runs a short query that cannot be interrupted. Several threads may do so at once."""
        with _own_errors(), closing(self._connection.cursor()) as cursor:
            cursor.execute(SESSION_SETTINGS).execute(sql, parameters)
            yield from iter(partial(cursor.fetchmany, rows), [])

    def arrays(self, sql: str, **parameters: object) -> list[Any]:
        columns = self._call(lambda: self._connection.execute(sql, parameters).fetchnumpy())
        return list(columns.values())

    def columns(self, relation: str, **parameters: object) -> dict[str, str]:
        """Returns the name and type of each column."""
        return {row[0]: row[1] for row in self.run(f"DESCRIBE FROM {relation}", **parameters)}

    def register(self, name: str, table: object) -> None:
        self._call(partial(self._connection.register, name, table))

    def _call(self, work: Callable[[], Result]) -> Result:
        """Runs the work on another thread, so that this one can hear Ctrl-C."""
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
    duckdb = import_extra("duckdb", "tables")
    try:
        yield
    except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
        # DuckDB also says "out of memory" if the disk has no room for what it has to offload.
        if isinstance(error, duckdb.IOException) or "offload" in _first_line(error):
            cure = f"if {tempfile.gettempdir()} is full, set TMPDIR"
        else:
            cure = "use fewer `threads`, or save a Parquet file with smaller row groups"
        raise W2VError(f"{_first_line(error)}; {cure}") from error
    except duckdb.Error as error:
        raise QueryError(_first_line(error)) from error


@contextmanager
def database(threads: int, *, spills: bool = True) -> Iterator[Database]:
    """Opens a database. One that only streams rows cannot spill, so it gets the memory it needs."""
    memory = limits.usable_memory()
    if "duckdb" not in sys.modules:  # Without this room, it would abort the process as it starts.
        limits.require_address_space(ADDRESS_SPACE, "a table")
    duckdb = import_extra("duckdb", "tables")
    with ExitStack() as stack:
        # If this run is killed, a later one removes the folder: its lock is then free.
        with needing_room("sort"):
            place = os.path.join(tempfile.gettempdir(), f"w2v-{os.getuid()}")
            folder = stack.enter_context(partial_folder(place))
            os.chmod(folder, 0o700)
            stack.enter_context(partial_file(os.path.join(folder, "lock")))
        settings = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            # The cache goes by path and time, and all our files have paths such as /dev/fd/5.
            "enable_external_file_cache": False,
            "memory_limit": f"{min(MEMORY, memory // 2) if spills else memory}B",
            "temp_directory": folder,
            "threads": min(threads, MOST_THREADS),
        }
        connection = stack.enter_context(closing(duckdb.connect(config=settings)))
        connection.execute(SESSION_SETTINGS)
        connection.execute("SET pandas_analyze_sample = 0")  # Objects are text. Nothing is guessed.
        yield Database(connection, stack.enter_context(closing(Pool(1))))


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:300]
