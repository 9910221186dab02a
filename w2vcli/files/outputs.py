"""Checks output paths before the work starts, and writes output files atomically."""

import os
import re
import shutil
import stat
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from w2vcli.basics.escapes import for_terminal
from w2vcli.basics.parallel import background_map
from w2vcli.errors import W2VError
from w2vcli.files.compression import compressing
from w2vcli.files.inputs import COMPRESSIONS
from w2vcli.files.temporary import partial_file, partial_folder, rename_all
from w2vcli.model.vocabulary import decode_word, encode_word

SMALL_CHUNK = 1 << 16
_MOUNTS = "/proc/self/mountinfo"
DESCRIPTOR_PATHS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")


def is_stream(path: str) -> bool:
    """Returns whether the path is `-`, a device, a FIFO or a file descriptor.

    Such an output is written directly, because it cannot be replaced by renaming a file.
    """
    if path == "-" or os.path.abspath(path).startswith(DESCRIPTOR_PATHS):
        return True
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))


def check_outputs(outputs: Sequence[str], inputs: Iterable[str] = ()) -> None:
    """Checks the output paths, so that a command can fail before it does its work.

    Raises:
        W2VError: An output cannot be written, or is the same file as an input or another output.
    """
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
        if path == "-" and sys.__stdout__ is None:
            raise W2VError("cannot write to standard output: it is closed")
        if not is_stream(path):
            if _is_mounted(os.path.realpath(path)):
                raise W2VError(
                    f"cannot replace {path}: the file itself is a mount point, as with docker -v; "
                    "mount its folder instead"
                )
            with _naming(path), partial_file(os.path.realpath(path)):
                pass


def write_files(contents: dict[str, Iterable[bytes]]) -> None:
    """Writes files that belong together, so that either all of them change or none does.

    Streams (see `is_stream`) are the exception: they are written directly.

    Args:
        contents: The chunks of bytes for each path. The files are written in this order, and a path
            with a suffix such as .gz is compressed.

    Raises:
        W2VError: A file cannot be written or replaced.
        BrokenPipeError: The reader of a stream closed it. The other files are written first.
    """
    closed_pipe = None
    with ExitStack() as partials:
        renames = {}
        for path, chunks in contents.items():
            if is_stream(path):
                try:
                    with _naming(path), open_to_append(path) as stream:
                        pour(chunks, stream, path)
                # The reader, such as `head`, closed the pipe, but the other files are still wanted.
                except BrokenPipeError as error:
                    closed_pipe = error
                    if path != list(contents)[-1]:
                        # Generate the remaining chunks anyway, because a later file may depend on
                        # that work. For example, phrase scores list what was joined in the text.
                        deque(chunks, maxlen=0)
                continue
            target = os.path.realpath(path)  # Replace a symlink's target, and keep the symlink.
            with _naming(path):
                file = partials.enter_context(partial_file(target))
                pour(chunks, file, path)
                os.fsync(file.fileno())
                if os.path.exists(target):
                    shutil.copymode(target, file.name)
            renames[file.name] = target
        rename_all(renames)
    if closed_pipe:
        raise closed_pipe


def write_file(path: str, chunks: Iterable[bytes]) -> None:
    """Writes one file atomically. See `write_files` for compression, streams and errors."""
    write_files({path: chunks})


def write_folder(path: str, contents: dict[str, Iterable[bytes]]) -> None:
    """Writes files into a folder. A new folder appears with all its files, or not at all.

    `contents` maps each file's name within the folder to its chunks. The errors are those of
    `write_files`.
    """
    target = os.path.realpath(path)
    with _naming(path), ExitStack() as stack:
        folder = path if os.path.isdir(path) else stack.enter_context(partial_folder(target))
        write_files({os.path.join(folder, file): data for file, data in contents.items()})
        if folder != path:
            rename_all({folder: target})


def open_to_append(path: str) -> IO[bytes]:
    """Opens a path for appending bytes. `-` is standard output, which stays open afterwards."""
    if path == "-":
        sys.stdout.flush()
        return open(sys.stdout.fileno(), "wb", closefd=False)
    return open(path, "ab")


def pour(chunks: Iterable[bytes], file: IO[bytes], path: str) -> None:
    """Writes the chunks to an open file, compressed if `path` has a suffix such as .gz.

    If the file is a terminal, control characters are escaped.
    """
    if file.isatty():
        chunks = (encode_word(for_terminal(decode_word(chunk))) for chunk in chunks)
    with ExitStack() as stack:
        sink = file
        if (suffix := os.path.splitext(path)[1]) in COMPRESSIONS:
            # Some compressors close the file that they are given, so they get a second descriptor.
            copy = stack.enter_context(open(os.dup(file.fileno()), "wb"))
            sink = stack.enter_context(compressing(suffix, copy))
        # A background thread writes one chunk while the next chunk is generated. A write to a pipe
        # may block, so only a regular file gets that thread.
        is_file = stat.S_ISREG(os.fstat(file.fileno()).st_mode)
        writes = (
            background_map(sink.write, _joined(chunks), 1) if is_file else map(sink.write, chunks)
        )
        deque(writes, maxlen=0)
    file.flush()


def _joined(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Joins small chunks, because handing one to a thread takes far longer than writing it."""
    held = bytearray()
    for chunk in chunks:
        if len(chunk) < SMALL_CHUNK:
            held += chunk
        if held and max(len(held), len(chunk)) >= SMALL_CHUNK:
            yield bytes(held)
            held.clear()
        if len(chunk) >= SMALL_CHUNK:
            yield chunk
    yield bytes(held)


def _is_mounted(path: str) -> bool:
    """Returns whether the file is a mount point (`docker -v`), which a rename cannot replace."""
    listed = re.sub(rb"[ \t\n\\]", lambda found: b"\\%03o" % found[0][0], os.fsencode(path))
    with suppress(OSError), open(_MOUNTS, "rb") as mounts:
        return any(line.split(b" ")[4] == listed for line in mounts)
    return False


@contextmanager
def _naming(path: str) -> Iterator[None]:
    """Turns an OSError into a message that names the output."""
    try:
        yield
    except BrokenPipeError:
        raise
    except FileNotFoundError as error:
        raise W2VError(f"cannot write {path}: its folder does not exist; create it") from error
    except OSError as error:
        raise W2VError(f"cannot write {path}: {error.strerror or error}") from error


def _identity(path: str) -> object:
    """Returns a value that is equal for all names of one file. `-` means standard input."""
    try:
        status = os.stat(0 if path == "-" else path)
    except OSError:
        return os.path.realpath(path)
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else path
