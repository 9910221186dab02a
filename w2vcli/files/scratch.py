"""Files in TMPDIR that have no name, so that no way of ending the process leaves them behind."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from w2vcli.errors import W2VError


@contextmanager
def needing_room(task: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise W2VError(
            f"cannot {task} in {tempfile.gettempdir()}: {error.strerror}; "
            "set TMPDIR to a folder with more room"
        ) from error


@contextmanager
def copy_of(chunks: Iterable[bytes], name: str) -> Iterator[IO[bytes]]:
    file = tempfile.TemporaryFile()  # noqa: SIM115 - closing must not hide the first error
    try:
        with needing_room(f"unpack {name}"):
            file.writelines(chunks)
            file.seek(0)
        yield file
    finally:
        with suppress(OSError):
            file.close()


def path_of(descriptor: int) -> str:
    """A name for an open file, which holds nothing that a library might take for a pattern."""
    return f"/dev/fd/{descriptor}"
