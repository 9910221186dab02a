"""Outputs that are checked before the work starts, and appear whole or not at all."""

import fcntl
import glob
import os
import shutil
import stat
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from xopen import xopen

from w2vcli.errors import W2VError
from w2vcli.files.reading import COMPRESSIONS

PARTIAL = ".partial"
DESCRIPTOR_PATHS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")


def is_stream(path: str) -> bool:
    """Whether the path is written through: `-`, a device, a FIFO or an open descriptor."""
    if path == "-" or os.path.abspath(path).startswith(DESCRIPTOR_PATHS):
        return True
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))


def check_outputs(outputs: Sequence[str], inputs: Iterable[str] = ()) -> None:
    """Refuses outputs that could not be written, or that would destroy an input or each other."""
    read = {_identity(path) for path in inputs}
    written = set()
    for path in outputs:
        identity = _identity(path) if path != "-" else "stdout"
        if identity in read and os.path.isfile(path):
            raise W2VError(f"{path} is both an input and an output; choose another output")
        if identity in written and path != os.devnull:
            raise W2VError(f"{path} is named for two outputs; give each its own file")
        written.add(identity)
        if os.path.isdir(path) or not os.path.basename(path):
            raise W2VError(f"cannot write {path!r}: it names a folder; name a file")
        if os.path.exists(path) and not os.access(path, os.W_OK):
            raise W2VError(f"cannot write {path}: permission denied")
        if not is_stream(path):
            with _naming(path), _partial_file(os.path.realpath(path)):
                pass


def write_files(contents: dict[str, Iterable[bytes]]) -> None:
    """Writes each file. None takes its name until all of them are safely on disk."""
    with ExitStack() as partials:
        renames = {}
        for path, chunks in contents.items():
            if is_stream(path):
                with _naming(path), _open_stream(path) as stream:
                    _pour(chunks, stream, path)
                continue
            target = os.path.realpath(path)  # a symlink stays, and its file is replaced
            with _naming(path):
                file = partials.enter_context(_partial_file(target))
                _pour(chunks, file, path)
                os.fsync(file.fileno())
                if os.path.exists(target):
                    shutil.copymode(target, file.name)
            renames[file.name] = target
        # The first file goes last: it is the one that make looks at.
        for partial, target in reversed(renames.items()):
            with _naming(target):
                os.replace(partial, target)


def write_file(path: str, chunks: Iterable[bytes]) -> None:
    write_files({path: chunks})


def write_folder(path: str, contents: dict[str, Iterable[bytes]]) -> None:
    """Writes files into a folder. A new folder appears with all of them in it, or not at all."""
    parent, name = os.path.split(os.path.realpath(path))
    exists = os.path.isdir(path)
    folder = path if exists else os.path.join(parent, f".{name}.{os.getpid()}{PARTIAL}")
    try:
        with _naming(path):
            os.makedirs(folder, exist_ok=True)
            write_files({os.path.join(folder, file): data for file, data in contents.items()})
            if not exists:
                os.rename(folder, os.path.join(parent, name))
    finally:
        if not exists:
            shutil.rmtree(folder, ignore_errors=True)


def _pour(chunks: Iterable[bytes], file: IO[bytes], path: str) -> None:
    with ExitStack() as stack:
        sink = file
        if (suffix := os.path.splitext(path)[1]) in COMPRESSIONS:
            # A second descriptor, because some compressors close the file that they are given.
            copy = stack.enter_context(open(os.dup(file.fileno()), "wb"))
            sink = stack.enter_context(xopen(copy, "wb", threads=0, format=suffix[1:]))
        for chunk in chunks:
            sink.write(chunk)
    file.flush()


def _open_stream(path: str) -> IO[bytes]:
    if path == "-":
        sys.stdout.flush()
        return open(sys.stdout.fileno(), "wb", closefd=False)
    return open(path, "ab")


@contextmanager
def _partial_file(target: str) -> Iterator[IO[bytes]]:
    """A hidden file beside the target, removed on the way out unless it has been renamed.

    It is locked while in use, so one that can be locked was left by a killed run."""
    folder, name = os.path.split(target)
    prefix = os.path.join(folder, f".{name[:50]}.")
    for leftover in glob.glob(glob.escape(prefix) + "?" * 8 + PARTIAL):
        with suppress(OSError), open(leftover, "rb") as old:
            fcntl.flock(old, fcntl.LOCK_EX | fcntl.LOCK_NB)
            status = os.fstat(old.fileno())
            if status.st_size or time.time() - status.st_mtime > 0.1:  # or it may be brand new
                os.unlink(leftover)
    partial = prefix + os.urandom(4).hex() + PARTIAL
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
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except FileNotFoundError as error:
        raise W2VError(f"cannot write {path}: its folder does not exist; create it") from error
    except OSError as error:
        raise W2VError(f"cannot write {path}: {error.strerror or error}") from error


def _identity(path: str) -> object:
    """Equal for all names of one file, `-` as standard input among them."""
    try:
        status = os.stat(0 if path == "-" else path)
    except OSError:
        return os.path.realpath(path)
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else path
