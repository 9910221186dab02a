"""Stores the corpus as 32-bit ids in a temporary file, so that memory does not grow with it."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache

import numpy as np

from w2vcli._native.text.words import LINE_END, renumber
from w2vcli.basics.arrays import Ids
from w2vcli.config.limits import in_units
from w2vcli.errors import W2VError, warn

# The cache is processed in spans of this many ids.
SPAN_IDS = 1 << 20


@cache  # Memoised, so that the warning is given only once.
def _check_folder(folder: str | None) -> None:
    if folder and not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
        warn(f"TMPDIR={folder} is not a writable folder, so {tempfile.gettempdir()} is used")


class IdCache:
    """A temporary file of word ids, in which LINE_END ends each sentence.

    The file has no name, so it vanishes however the process ends. Positions and lengths count ids,
    not bytes. A read or write that fails raises W2VError.
    """

    def __init__(self) -> None:
        _check_folder(os.environ.get("TMPDIR"))
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - closed by close()
        self.length = 0

    @property
    def descriptor(self) -> int:
        """The file descriptor, through which native code reads the ids."""
        return self._file.fileno()

    def close(self) -> None:
        """Closes the file, which deletes it."""
        self._file.close()

    def require_room(self, ids: int, fix: str) -> None:
        """Raises W2VError if the temporary folder has no room for this many ids.

        `fix` is advice for the error message on how to need fewer ids.
        """
        folder = tempfile.gettempdir()
        if 4 * ids > (free := shutil.disk_usage(folder).free):
            raise W2VError(
                f"the id cache would need {in_units(4 * ids)}, and {folder} has "
                f"{in_units(free)} free; {fix}, or set TMPDIR to a folder with more room"
            )

    def append(self, ids: Ids) -> None:
        """Writes the ids at the end of the cache, and increases `length`."""
        self.write(self.length, ids)
        self.length += len(ids)

    def write(self, start: int, ids: Ids) -> None:
        """Writes the ids at the position `start`, without changing `length`."""
        data, done = ids.view(np.uint8), 0
        try:
            while done < len(data):
                done += os.pwrite(self.descriptor, data[done:].data, 4 * start + done)
        except OSError as error:
            raise W2VError(
                f"cannot write the id cache in {tempfile.gettempdir()}: {error.strerror}; "
                "it takes 4 bytes a token, so set TMPDIR to a folder with more room"
            ) from error

    def read(self, start: int, stop: int) -> Ids:
        """Returns the ids from `start` up to `stop`, or up to the end if that comes first."""
        ids = np.empty(min(stop, self.length) - start, np.uint32)
        if os.preadv(self.descriptor, [ids.data], 4 * start) != ids.nbytes:
            raise W2VError(f"cannot read the id cache in {tempfile.gettempdir()}")
        return ids

    def span_starts(self) -> range:
        """Returns the start position of each span of `SPAN_IDS` ids."""
        return range(0, self.length, SPAN_IDS)

    def renumber(self, start: int, stop: int, rows: Ids) -> int:
        """Replaces each word id from `start` up to `stop` with `rows[id]`.

        Returns:
            A checksum of the new ids. The sum of the checksums of several ranges, modulo 2**64,
                does not depend on how the cache is divided into ranges.
        """
        digest = renumber(ids := self.read(start, stop), rows, start)
        self.write(start, ids)
        return digest

    def stripes(self, length: int) -> Iterator[Ids]:
        """Yields the whole cache as arrays of complete lines, up to `length` ids at a time.

        A line that is longer than `length` is broken, and a line end is added to each part.
        """
        start = 0
        while start < self.length:
            ids = self.read(start, start + length)
            ends = np.flatnonzero(ids == LINE_END)
            start += int(ends[-1]) + 1 if len(ends) else len(ids)
            yield ids[: ends[-1] + 1] if len(ends) else np.append(ids, np.uint32(LINE_END))

    def refill(self, parts: Iterable[Ids]) -> None:
        """Replaces the cache's contents with `parts`.

        The old ids stay readable until `parts` is exhausted, so the parts can be computed from
        them.
        """
        with closing(IdCache()) as fresh:
            for ids in parts:
                fresh.append(ids)
            self._file, fresh._file = fresh._file, self._file
            self.length = fresh.length
