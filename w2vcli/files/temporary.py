"""The hidden file or folder that an output is written to, and that takes its name once whole."""

import fcntl
import glob
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from w2vcli.errors import W2VError

PARTIAL = ".partial"
BRAND_NEW_SECONDS = 0.1  # an empty one may be so new that it is not locked yet


@contextmanager
def partial_file(target: str) -> Iterator[IO[bytes]]:
    """Removed on the way out, unless it has been renamed."""
    partial = _new_name(target)
    try:
        file = open(partial, "xb")  # noqa: SIM115 - closing must not hide the first error
        try:
            with suppress(OSError):  # some network file systems have no locks
                fcntl.flock(file, fcntl.LOCK_EX)
            yield file
        finally:
            with suppress(OSError):
                file.close()
    finally:
        with suppress(OSError):
            os.unlink(partial)


@contextmanager
def partial_folder(target: str) -> Iterator[str]:
    partial = _new_name(target)
    try:
        os.mkdir(partial)
        yield partial
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def rename(partial: str, target: str) -> None:
    """If that fails, what was written is kept under another name."""
    try:
        os.replace(partial, target)
    except OSError as error:
        kept = f"{target}.{os.getpid()}.kept"
        for keep in (os.rename, shutil.copy):
            with suppress(OSError):
                keep(partial, kept)
                raise W2VError(
                    f"cannot replace {target}: {error.strerror}; the result is in {kept}"
                ) from error
        raise


def _new_name(target: str) -> str:
    """Also sweeps up after killed runs."""
    folder, name = os.path.split(target)
    prefix = os.path.join(folder, f".{name[:50]}.")
    for leftover in glob.glob(glob.escape(prefix) + "*" + PARTIAL):
        with suppress(OSError):
            if leftover[len(prefix) : -len(PARTIAL)].isalnum() and _is_abandoned(leftover):
                (shutil.rmtree if os.path.isdir(leftover) else os.unlink)(leftover)
    return prefix + os.urandom(4).hex() + PARTIAL


def _is_abandoned(path: str) -> bool:
    """A file is locked while it is in use, so this raises OSError for one that is."""
    is_old = time.time() - os.stat(path).st_mtime > BRAND_NEW_SECONDS
    if os.path.isdir(path):
        files = [os.path.join(path, name) for name in os.listdir(path)]
        return all(map(_is_abandoned, files)) if files else is_old
    with open(path, "r+b") as file:  # NFS locks only what is open for writing
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return is_old or os.path.getsize(path) > 0
