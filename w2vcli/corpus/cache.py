"""The corpus as 32-bit ids in a temporary file, so that memory does not grow with the text."""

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

SPAN_IDS = 1 << 20


@cache  # The cache makes it warn only once.
def _check_folder(folder: str | None) -> None:
    if folder and not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
        warn(f"TMPDIR={folder} is no folder to write in, so {tempfile.gettempdir()} is used")


class IdCache:
    """A temporary file of ids. It has no name, so it vanishes however the process ends."""

    def __init__(self) -> None:
        _check_folder(os.environ.get("TMPDIR"))
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - closed by close()
        self.length = 0

    @property
    def descriptor(self) -> int:
        return self._file.fileno()

    def close(self) -> None:
        self._file.close()

    def require_room(self, ids: int, cure: str) -> None:
        folder = tempfile.gettempdir()
        if 4 * ids > (free := shutil.disk_usage(folder).free):
            raise W2VError(
                f"the id cache would need {in_units(4 * ids)}, and {folder} has "
                f"{in_units(free)} free; {cure}, or set TMPDIR to a folder with more room"
            )

    def append(self, ids: Ids) -> None:
        self.write(self.length, ids)
        self.length += len(ids)

    def write(self, start: int, ids: Ids) -> None:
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
        ids = np.empty(min(stop, self.length) - start, np.uint32)
        if os.preadv(self.descriptor, [ids.data], 4 * start) != ids.nbytes:
            raise W2VError(f"cannot read the id cache in {tempfile.gettempdir()}")
        return ids

    def span_starts(self) -> range:
        return range(0, self.length, SPAN_IDS)

    def renumber(self, start: int, stop: int, rows: Ids) -> int:
        """Replaces each of these ids by its entry in `rows`. Returns a digest of the result."""
        digest = renumber(ids := self.read(start, stop), rows, start)
        self.write(start, ids)
        return digest

    def stripes(self, length: int) -> Iterator[Ids]:
        """Yields all ids in runs of whole lines. Only a line longer than `length` is broken."""
        start = 0
        while start < self.length:
            ids = self.read(start, start + length)
            ends = np.flatnonzero(ids == LINE_END)
            start += int(ends[-1]) + 1 if len(ends) else len(ids)
            yield ids[: ends[-1] + 1] if len(ends) else np.append(ids, np.uint32(LINE_END))

    def refill(self, parts: Iterable[Ids]) -> None:
        """Replaces the ids. The old ones can be read until the last part has come."""
        with closing(IdCache()) as fresh:
            for ids in parts:
                fresh.append(ids)
            self._file, fresh._file = fresh._file, self._file
            self.length = fresh.length
