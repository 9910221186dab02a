"""Reads the files in a .zip or .tar archive, sorted by path as the files of a folder are."""

import io
import posixpath
import re
import stat
import sys
import tarfile
import tempfile
import zipfile
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, Any, NamedTuple

from w2vcli.errors import W2VError, warn
from w2vcli.files.compression import as_file, zstd
from w2vcli.files.inputs import CHUNK_BYTES, chunks_of, is_plain_file, read_chunks
from w2vcli.files.temporary import needing_room

SUFFIX = re.compile(r"\.(zip|tar|tar\.(gz|bz2|xz|zst)|tgz|tbz2?|txz|tzst)$", re.IGNORECASE)
UTF8_FLAG = 1 << 11
# The temporary store for the files of a compressed tar moves from memory to disk at this size.
HELD_BYTES = 1 << 27

Chooser = Callable[[str], bool]  # Given a path within an archive, says whether to read that file.


class Entry(NamedTuple):
    """A file in an open archive."""

    name: str
    size: int
    open: Callable[[], Any]


# A pair of an archive's wanted files and the names of its skipped links. In a zip, every symbolic
# link is skipped. In a tar, a link is skipped if its target is not one of the wanted files.
Contents = tuple[Iterable[Entry], list[str]]


def is_archive(path: str) -> bool:
    """Returns whether the path has the suffix of a zip or tar archive, such as .tar.gz."""
    return bool(SUFFIX.search(path))


def members(path: str, is_wanted: Chooser) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Yields the name and the decompressed chunks of each wanted file in an archive.

    The caller must read one file's chunks before asking for the next file. `listing` describes the
    names, the order and the errors.
    """
    with listing(path, is_wanted) as entries:
        for entry in entries:
            with entry.open() as file:
                yield entry.name, chunks_of(file, entry.name)


def only_member(path: str) -> Generator[bytes, None, None]:
    """Yields the bytes of an archive's only file. fastText's vectors are published in such zips.

    Hidden files and the `__MACOSX` folder do not count.

    Raises:
        W2VError: The archive is damaged, or does not hold exactly one file.
    """
    with listing(path, lambda name: not re.search(r"(^|/)(\.|__MACOSX)", name)) as entries:
        if len(entries) != 1:
            raise W2VError(
                f"{path} is an archive of {len(entries):,} files; unpack it, and name the one with "
                "the vectors"
            )
        with entries[0].open() as file:
            yield from chunks_of(file, entries[0].name)


@contextmanager
def listing(path: str, is_wanted: Chooser, enough: int | None = None) -> Iterator[list[Entry]]:
    """Opens an archive, and lists the wanted files, sorted by path.

    Args:
        path: The archive.
        is_wanted: Says, for a path within the archive, whether to list that file.
        enough: A number of bytes, for a caller that only samples the archive. A compressed tar is
            then read only until the listed files add up to this size, and only the first chunk of
            each file is kept. Giving `enough` also turns off the usual warning about links that are
            skipped (see `Contents`).

    Yields:
        The entries, with names such as `corpus.zip/news/a.txt`. They can be opened only inside the
        `with` block.

    Raises:
        W2VError: The archive is damaged, has a password, or uses an unsupported compression method.
    """
    if path.lower().endswith(".zip"):
        opened = _zip(path, is_wanted)
    else:
        opened = (
            _tar(path, is_wanted) if is_plain_file(path) else _tar_stream(path, is_wanted, enough)
        )
    with _as_damage(path), opened as (entries, links):
        if links and not enough:
            warn(f"{path}: left out {len(links):,} link(s), such as {links[0]!r}")
        ordered = sorted(entries, key=lambda entry: entry.name.split("/"))
        yield [entry._replace(name=f"{path}/{entry.name}") for entry in ordered]


@contextmanager
def _as_damage(path: str) -> Iterator[None]:
    """Turns the errors of `zipfile` and `tarfile` into a W2VError that names the archive."""
    try:
        yield
    except (zipfile.BadZipFile, tarfile.TarError, EOFError, UnicodeError) as error:
        raise W2VError(f"{path} is damaged or cut off, or is not an archive: {error}") from error
    # zipfile raises this for a password, or for a compression method that Python lacks.
    except RuntimeError as error:
        raise W2VError(f"cannot read {path}: {error}; unpack it, and name the folder") from error


def _tidy(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/")).lstrip("/")


@contextmanager
def _zip(path: str, is_wanted: Chooser) -> Iterator[Contents]:
    with zipfile.ZipFile(path) as archive:
        files = {
            _tidy(_name_in_zip(file)): file for file in archive.infolist() if not file.is_dir()
        }
        files = {name: file for name, file in files.items() if is_wanted(name)}
        links = [name for name, file in files.items() if stat.S_ISLNK(file.external_attr >> 16)]
        kept = {name: file for name, file in files.items() if name not in links}
        yield (
            [Entry(n, f.file_size, partial(archive.open, f.filename)) for n, f in kept.items()],
            links,
        )


def _name_in_zip(file: zipfile.ZipInfo) -> str:
    """Returns a file's name, decoded as UTF-8 if possible.

    Info-ZIP and macOS write UTF-8 names without setting the UTF-8 flag, and `zipfile` then decodes
    those names as cp437.
    """
    if not file.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):
            return file.filename.encode("cp437").decode()
    return file.filename


class _Entry(tarfile.TarInfo):
    """Raises an error for a damaged or missing header, which `tarfile` would treat as the end."""

    @classmethod
    def fromtarfile(cls, tarfile_: tarfile.TarFile) -> "_Entry":
        try:
            return super().fromtarfile(tarfile_)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.TarError(error) from error


@contextmanager
def _tar(path: str, is_wanted: Chooser) -> Iterator[Contents]:
    with tarfile.open(path, "r:", tarinfo=_Entry) as archive:
        yield _walk(archive, is_wanted, lambda entry: partial(archive.extractfile, entry))


@contextmanager
def _tar_stream(path: str, is_wanted: Chooser, enough: int | None) -> Iterator[Contents]:
    """Opens a compressed tar, which can only be read from start to end.

    The tar may hold its files in any order. Each wanted file is therefore compressed again into a
    temporary store, from which the files can be read in sorted order.
    """
    chunks = read_chunks(path)
    with (
        tempfile.SpooledTemporaryFile(HELD_BYTES) as store,
        tarfile.open(None, "r|", as_file(chunks), tarinfo=_Entry) as archive,
    ):

        def keep(entry: tarfile.TarInfo) -> Callable[[], IO[bytes]]:
            file = archive.extractfile(entry) or io.BytesIO()
            places: list[tuple[int, int]] = []
            while not (enough and places) and (chunk := file.read(CHUNK_BYTES)):
                with needing_room(f"sort the files of {path}"):
                    places.append((store.tell(), store.write(zstd.compress(chunk, 1))))
            return lambda: as_file(stored(places))

        def stored(places: Iterable[tuple[int, int]]) -> Iterator[bytes]:
            for start, length in places:
                store.seek(start)
                yield zstd.decompress(store.read(length))

        contents = _walk(archive, is_wanted, keep, enough or sys.maxsize)
        if not enough:
            deque(chunks, maxlen=0)  # Read to the end, where the checksum is.
        yield contents


def _walk(
    archive: tarfile.TarFile,
    is_wanted: Chooser,
    keep: Callable[[tarfile.TarInfo], Callable[[], Any]],
    enough: int = sys.maxsize,
) -> Contents:
    """Lists the wanted files of a tar. A link to a wanted file is listed as a copy of that file.

    `keep` returns a function that opens an entry later. The listing stops when the files add up to
    `enough` bytes.
    """
    files: dict[str, Entry] = {}
    links = {}
    for entry in archive:
        if is_wanted(name := _tidy(entry.name)):
            if entry.isfile():
                files[name] = Entry(name, entry.size, keep(entry))
                if (enough := enough - entry.size) <= 0:
                    break
            elif entry.issym() or entry.islnk():
                base = posixpath.dirname(name) if entry.issym() else ""
                links[name] = _tidy(posixpath.join(base, entry.linkname))
    linked = {name: files[to]._replace(name=name) for name, to in links.items() if to in files}
    return (files | linked).values(), [name for name in links if name not in linked]
