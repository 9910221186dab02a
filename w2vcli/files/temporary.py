"""Temporary files: hidden ones that become an output, and nameless ones in TMPDIR."""

import fcntl
import glob
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import IO

from w2vcli.errors import W2VError
from w2vcli.files.signals import signals_held

PARTIAL = ".partial"
BRAND_NEW_SECONDS = 0.1  # An empty partial file may be too new to be locked yet.


@contextmanager
def partial_file(target: str) -> Iterator[IO[bytes]]:
    """Opens a hidden file beside `target`. It is removed afterwards, unless it was renamed."""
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


def rename_all(targets: dict[str, str]) -> None:
    """Gives each finished file its target's name: either all targets change, or none.

    `targets` maps each partial file to its target. If a rename fails, the finished files are kept
    under other names.
    """
    # One rename is atomic. Of several, the old files are set aside first, so that not even a killed
    # process leaves an old file beside a new one. The first target is the one that make looks at,
    # so it is the first to go and the last to come back.
    aside = {
        target: f"{partial.removesuffix(PARTIAL)}old{PARTIAL}"
        for partial, target in targets.items()
        if len(targets) > 1 and os.path.isfile(target)
    }
    steps = [(target, target, hidden) for target, hidden in aside.items()]
    steps += [(target, partial, target) for partial, target in reversed(targets.items())]
    with signals_held() if len(steps) > 1 else nullcontext():
        for done, (target, source, destination) in enumerate(steps):
            try:
                os.replace(source, destination)
            except OSError as error:
                # If undoing fails too, it stops, so that old and new files are still not mixed.
                with suppress(OSError):
                    for _, before, after in reversed(steps[:done]):
                        os.replace(after, before)
                kept = ", ".join(filter(None, map(_keep, targets, targets.values())))
                where = f"; the result is in {kept}" if kept else ""
                raise W2VError(f"cannot replace {target}: {error.strerror}{where}") from error
        for hidden in aside.values():
            with suppress(OSError):
                os.unlink(hidden)


def _keep(partial: str, target: str) -> str | None:
    """Saves a finished file from being removed, and returns its new name if that worked."""
    kept = f"{target}.{os.getpid()}.kept"
    for keep in (os.rename, shutil.copy):
        with suppress(OSError):
            keep(partial, kept)
            return kept
    return None


def _new_name(target: str) -> str:
    """Returns a new hidden name beside `target`, and removes what killed runs left there."""
    folder, name = os.path.split(target)
    prefix = os.path.join(folder, f".{name[:50]}.")
    for leftover in glob.glob(glob.escape(prefix) + "*" + PARTIAL):
        with suppress(OSError):
            if leftover[len(prefix) : -len(PARTIAL)].isalnum() and _is_abandoned(leftover):
                (shutil.rmtree if os.path.isdir(leftover) else os.unlink)(leftover)
    return prefix + os.urandom(4).hex() + PARTIAL


def _is_abandoned(path: str) -> bool:
    """Returns whether no run is writing this. A file in use is locked, and raises OSError."""
    is_old = time.time() - os.stat(path).st_mtime > BRAND_NEW_SECONDS
    if os.path.isdir(path):
        files = [os.path.join(path, name) for name in os.listdir(path)]
        return all(map(_is_abandoned, files)) if files else is_old
    with open(path, "r+b") as file:  # NFS locks only what is open for writing
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return is_old or os.path.getsize(path) > 0


@contextmanager
def needing_room(task: str) -> Iterator[None]:
    """Turns an OSError into advice about TMPDIR."""
    try:
        yield
    except OSError as error:
        raise W2VError(
            f"cannot {task} in {tempfile.gettempdir()}: {error.strerror}; "
            "set TMPDIR to a folder with more room"
        ) from error


@contextmanager
def copy_of(chunks: Iterable[bytes], name: str) -> Iterator[IO[bytes]]:
    """Stores the chunks in a file that has no name, so it vanishes however the process ends."""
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
    """Returns a path to an open file, with no character that a library might take for a glob."""
    return f"/dev/fd/{descriptor}"
