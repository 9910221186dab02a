"""Reads the files in a .zip or .tar, in the order that they would have in a folder."""

import io
import posixpath
import re
import stat
import tarfile
import tempfile
import zipfile
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, Any

from w2vcli.errors import W2VError, warn
from w2vcli.files.compression import as_file, zstd
from w2vcli.files.inputs import CHUNK_BYTES, chunks_of, is_plain_file, read_chunks
from w2vcli.files.temporary import needing_room

SUFFIX = re.compile(r"\.(zip|tar|tar\.(gz|bz2|xz|zst)|tgz|tbz2?|txz|tzst)$", re.IGNORECASE)
UTF8_FLAG = 1 << 11
HELD_BYTES = 1 << 27  # This much of a compressed tar's files is kept in memory.

Openers = dict[str, Callable[[], Any]]  # This maps each file's name to a function that opens it.
Chooser = Callable[[str], bool]


def is_archive(path: str) -> bool:
    return bool(SUFFIX.search(path))


def members(path: str, is_wanted: Chooser) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Yields each file's name and bytes, which must be read before the next file is asked for."""
    with _openers(path, is_wanted) as openers:
        for name in sorted(openers, key=lambda name: name.split("/")):
            with openers[name]() as file:
                yield f"{path}/{name}", chunks_of(file, f"{path}/{name}")


def only_member(path: str) -> Generator[bytes, None, None]:
    """Yields the bytes of an archive's one file, as fastText's vectors are published."""
    with _openers(path, lambda name: not re.search(r"(^|/)(\.|__MACOSX)", name)) as openers:
        if len(openers) != 1:
            raise W2VError(
                f"{path} is an archive of {len(openers):,} files; unpack it, and name the one with "
                "the vectors"
            )
        [(name, open_member)] = openers.items()
        with open_member() as file:
            yield from chunks_of(file, f"{path}/{name}")


@contextmanager
def _openers(path: str, is_wanted: Chooser) -> Iterator[Openers]:
    kind = _zip if path.lower().endswith(".zip") else _tar if is_plain_file(path) else _tar_stream
    with _as_damage(path), kind(path, is_wanted) as openers:
        yield openers


@contextmanager
def _as_damage(path: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, tarfile.TarError, EOFError, UnicodeError) as error:
        raise W2VError(f"{path} is damaged or cut off, or is no archive: {error}") from error
    except RuntimeError as error:  # It has a password, or a compression method that Python lacks.
        raise W2VError(f"cannot read {path}: {error}; unpack it, and name the folder") from error


def _tidy(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/")).lstrip("/")


@contextmanager
def _zip(path: str, is_wanted: Chooser) -> Iterator[Openers]:
    with zipfile.ZipFile(path) as archive:
        files = {
            _tidy(_name_in_zip(file)): file for file in archive.infolist() if not file.is_dir()
        }
        files = {name: file for name, file in files.items() if is_wanted(name)}
        links = [name for name, file in files.items() if stat.S_ISLNK(file.external_attr >> 16)]
        _warn_of_links(path, links)
        yield {
            n: partial(archive.open, file.filename) for n, file in files.items() if n not in links
        }


def _name_in_zip(file: zipfile.ZipInfo) -> str:
    """Returns a file's name. Info-ZIP and macOS write UTF-8 without setting its flag."""
    if not file.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):
            return file.filename.encode("cp437").decode()
    return file.filename


class _Entry(tarfile.TarInfo):
    """Refuses a damaged or missing header, which tarfile takes for the archive's end."""

    @classmethod
    def fromtarfile(cls, tarfile_: tarfile.TarFile) -> "_Entry":
        try:
            return super().fromtarfile(tarfile_)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.TarError(error) from error


@contextmanager
def _tar(path: str, is_wanted: Chooser) -> Iterator[Openers]:
    with tarfile.open(path, "r:", tarinfo=_Entry) as archive:
        yield _walk(path, archive, is_wanted, lambda entry: partial(archive.extractfile, entry))


@contextmanager
def _tar_stream(path: str, is_wanted: Chooser) -> Iterator[Openers]:
    """Opens a compressed tar, which cannot seek.

    Its files come in any order, so each is compressed again into a temporary store, to be read back
    in sorted order.
    """
    chunks = read_chunks(path)
    with (
        tempfile.SpooledTemporaryFile(HELD_BYTES) as store,
        tarfile.open(None, "r|", as_file(chunks), tarinfo=_Entry) as archive,
    ):

        def keep(entry: tarfile.TarInfo) -> Callable[[], IO[bytes]]:
            file, places = archive.extractfile(entry) or io.BytesIO(), []
            while chunk := file.read(CHUNK_BYTES):
                with needing_room(f"sort the files of {path}"):
                    places.append((store.tell(), store.write(zstd.compress(chunk, 1))))
            return lambda: as_file(stored(places))

        def stored(places: Iterable[tuple[int, int]]) -> Iterator[bytes]:
            for start, length in places:
                store.seek(start)
                yield zstd.decompress(store.read(length))

        openers = _walk(path, archive, is_wanted, keep)
        deque(chunks, maxlen=0)  # Read to the end, where the checksum is.
        yield openers


def _walk(
    path: str,
    archive: tarfile.TarFile,
    is_wanted: Chooser,
    keep: Callable[[tarfile.TarInfo], Callable[[], Any]],
) -> Openers:
    openers: Openers = {}
    links = {}
    for entry in archive:
        if is_wanted(name := _tidy(entry.name)):
            if entry.isfile():
                openers[name] = keep(entry)
            elif entry.issym() or entry.islnk():
                base = posixpath.dirname(name) if entry.issym() else ""
                links[name] = _tidy(posixpath.join(base, entry.linkname))
    _warn_of_links(path, [name for name, target in links.items() if target not in openers])
    return openers | {name: openers[to] for name, to in links.items() if to in openers}


def _warn_of_links(path: str, links: list[str]) -> None:
    if links:
        warn(f"{path}: left out {len(links):,} link(s), as {links[0]!r}")
