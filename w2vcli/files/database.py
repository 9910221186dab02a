"""DuckDB, in bounded memory. It fetches nothing, and leaves nothing behind.

Names of files and fields reach it as parameters or by position, and never as SQL."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any, TypeVar

from w2vcli import limits
from w2vcli.errors import W2VError, import_extra
from w2vcli.files.scratch import needing_room
from w2vcli.files.temporary import partial_file, partial_folder
from w2vcli.pool import Pool

Result = TypeVar("Result")
Row = tuple[Any, ...]

MEMORY = 700_000_000  # bytes; a larger sort spills
MOST_THREADS = 4  # each needs its part of that
PARQUET = (b"PAR1\x15", b"PAR1\x19")  # how a file starts, with rows or with none


class QueryError(W2VError):
    """DuckDB could not read what it was given."""


class Database:
    def __init__(self, connection: Any, pool: Pool) -> None:
        self._connection, self._pool = connection, pool

    def run(self, sql: str, **parameters: object) -> list[Row]:
        return self._call(lambda: list(self._connection.execute(sql, parameters).fetchall()))

    def batches(self, sql: str, rows: int, **parameters: object) -> Iterator[list[Row]]:
        result = self._call(partial(self._connection.execute, sql, parameters))
        return iter(partial(self._call, partial(result.fetchmany, rows)), [])

    def arrays(self, sql: str, **parameters: object) -> list[Any]:
        columns = self._call(lambda: self._connection.execute(sql, parameters).fetchnumpy())
        return list(columns.values())

    def columns(self, relation: str, **parameters: object) -> dict[str, str]:
        """Each one's name and type."""
        return {row[0]: row[1] for row in self.run(f"DESCRIBE FROM {relation}", **parameters)}

    def register(self, name: str, table: object) -> None:
        self._call(partial(self._connection.register, name, table))

    def _call(self, work: Callable[[], Result]) -> Result:
        """On another thread, so that this one hears Ctrl-C."""
        task, duckdb = self._pool.submit(work), import_extra("duckdb", "tables")
        try:
            while not task.wait(0.1):
                pass
            return task.result()
        except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
            raise W2VError(
                f"{_first_line(error)}; if {tempfile.gettempdir()} is full, set TMPDIR"
            ) from error
        except duckdb.Error as error:
            raise QueryError(_first_line(error)) from error
        finally:
            while not task.wait(0.02):
                self._connection.interrupt()


@contextmanager
def database(threads: int) -> Iterator[Database]:
    duckdb = import_extra("duckdb", "tables")
    with ExitStack() as stack:
        with needing_room("sort"):  # a later run sweeps up such a folder, once its file is unlocked
            place = os.path.join(tempfile.gettempdir(), f"w2v-{os.getuid()}")
            folder = stack.enter_context(partial_folder(place))
            os.chmod(folder, 0o700)
            stack.enter_context(partial_file(os.path.join(folder, "lock")))
        settings = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "memory_limit": f"{min(MEMORY, limits.usable_memory() // 2)}B",
            "temp_directory": folder,
            "threads": min(threads, MOST_THREADS),
        }
        connection = stack.enter_context(closing(duckdb.connect(config=settings)))
        connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
        yield Database(connection, stack.enter_context(closing(Pool(1))))


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:300]
