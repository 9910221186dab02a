"""A JSON line for each epoch. A failure to write it is not worth the run."""

import json
import select
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from w2vcli.errors import W2VError, warn
from w2vcli.files.writing import is_stream, open_to_append, pour, write_file
from w2vcli.training.job import EpochRecord

POLL_SECONDS = 0.1


class Log:
    def __init__(self, path: str | None) -> None:
        """A FIFO waits for its reader here, where a signal can still end the wait."""
        self._path, self._logged = path, 0
        self._file: IO[bytes] | None = open_to_append(path) if path and is_stream(path) else None

    def write(self, records: list[EpochRecord], give_up: Callable[[], bool]) -> None:
        """Adds those of all the records that are new."""
        fresh, self._logged = records[self._logged :], len(records)
        if not self._path or not fresh:
            return
        lines = [f"{json.dumps(record.stored())}\n".encode() for record in fresh]
        try:
            if not self._file:  # an old file stays until now, and a resumed run writes all anew
                write_file(self._path, lines)
                self._file = open_to_append(self._path)
                return
            for line in lines:
                while not _has_room(self._file):  # as when a pipe's reader has paused
                    if give_up():
                        return
                pour([line], self._file, self._path)
        except (OSError, W2VError) as error:
            if not isinstance(error, BrokenPipeError):
                warn(f"going on without the log {self._path}: {error}")
            self.close()

    def close(self) -> None:
        self._path = None
        if self._file:
            with suppress(OSError):
                self._file.close()


def _has_room(file: IO[bytes]) -> bool:
    poll = select.poll()
    poll.register(file, select.POLLOUT)
    return bool(poll.poll(1000 * POLL_SECONDS))
