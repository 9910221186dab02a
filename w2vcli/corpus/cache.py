"""The corpus as 32-bit ids in a temporary file, so that memory does not grow with the text."""

import os
import tempfile
from collections.abc import Iterator

import numpy as np

from w2vcli.arrays import Ids
from w2vcli.errors import W2VError

BLOCK_IDS = 1 << 20


class IdCache:
    """The file has no name, so that no way of ending the process can leave it behind."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - closed by close()
        self.length = 0

    @property
    def descriptor(self) -> int:
        return self._file.fileno()

    def close(self) -> None:
        self._file.close()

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

    def block_starts(self) -> range:
        return range(0, self.length, BLOCK_IDS)

    def blocks(self) -> Iterator[Ids]:
        return (self.read(start, start + BLOCK_IDS) for start in self.block_starts())
