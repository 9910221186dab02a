"""Creates temporary files: partial files that become outputs, and unnamed files in TMPDIR.

A partial file is a hidden file beside an output, such as `.model.w2v.1a2b3c4d.partial`. It is
locked while it is written, and renamed to the output when it is complete. A partial file that is
not locked was left by a killed run, and the next run that writes the same output removes it.
"""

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
    """Opens a new partial file beside `target`, and removes it on exit unless it was renamed."""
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
    """Creates a hidden folder beside `target`, and removes it on exit unless it was renamed."""
    partial = _new_name(target)
    try:
        os.mkdir(partial)
        yield partial
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def rename_all(targets: dict[str, str]) -> None:
    """Renames finished partial files to their targets, so that all targets change or none does.

    Args:
        targets: Maps the path of each partial file to the path of its target.

    Raises:
        W2VError: A rename failed. The finished files are then kept under other names, which the
            message gives.
    """
    # A single rename is atomic. With several targets, the old files are moved aside first, so that
    # not even a killed process leaves an old file beside a new one. The first target is the main
    # output. It is moved aside first and put in place last, so a tool such as `make` that finds the
    # main output can rely on the other targets being there too.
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
                # Undo the renames. Stop if one fails, so that old and new files are never mixed.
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
    """Saves a finished partial file as TARGET.PID.kept. Returns that name, or None on failure."""
    kept = f"{target}.{os.getpid()}.kept"
    for keep in (os.rename, shutil.copy):
        with suppress(OSError):
            keep(partial, kept)
            return kept
    return None


def _new_name(target: str) -> str:
    """Returns a new hidden name beside `target`, and removes the partial files of killed runs."""
    folder, name = os.path.split(target)
    prefix = os.path.join(folder, f".{name[:50]}.")
    for leftover in glob.glob(glob.escape(prefix) + "*" + PARTIAL):
        with suppress(OSError):
            if leftover[len(prefix) : -len(PARTIAL)].isalnum() and _is_abandoned(leftover):
                (shutil.rmtree if os.path.isdir(leftover) else os.unlink)(leftover)
    return prefix + os.urandom(4).hex() + PARTIAL


def _is_abandoned(path: str) -> bool:
    """Returns whether no run is writing this partial file or folder.

    Raises:
        OSError: A running process holds the lock of the file, or of a file in the folder.
    """
    is_old = time.time() - os.stat(path).st_mtime > BRAND_NEW_SECONDS
    if os.path.isdir(path):
        files = [os.path.join(path, name) for name in os.listdir(path)]
        return all(map(_is_abandoned, files)) if files else is_old
    with open(path, "r+b") as file:  # NFS locks only what is open for writing
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return is_old or os.path.getsize(path) > 0


@contextmanager
def needing_room(task: str) -> Iterator[None]:
    """Turns an OSError into a W2VError that says "cannot `task`" and suggests setting TMPDIR."""
    try:
        yield
    except OSError as error:
        raise W2VError(
            f"cannot {task} in {tempfile.gettempdir()}: {error.strerror}; "
            "set TMPDIR to a folder with more room"
        ) from error


@contextmanager
def copy_of(chunks: Iterable[bytes], name: str) -> Iterator[IO[bytes]]:
    """Copies the chunks to a temporary file, and yields that file, positioned at its start.

    The file has no name on disk, so it disappears however the process ends.

    Raises:
        W2VError: TMPDIR has no room for the copy. The message calls the data `name`.
    """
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
    """Returns a path to an open file. The path has no character that could be read as a glob."""
    return f"/dev/fd/{descriptor}"
