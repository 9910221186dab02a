"""Defines what a source is, finds the files of a corpus, and divides them among MPI ranks."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import chain
from typing import NamedTuple, Protocol

from w2vcli.config.reading import Decoding
from w2vcli.config.reading_job import ReadingJob
from w2vcli.errors import W2VError
from w2vcli.files.archives import is_archive
from w2vcli.files.inputs import decode, is_plain_file, name_of, read_chunks

# The separator between tokens in text that is already tokenized.
GAP = "\0"
ANY_CUT = (b"\n", b"\r", b" ", b"\t")
# Images are skipped, because folders of documentation have them among the text files.
PICTURE = re.compile(r"\.(png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?)(\.gz)?$", re.IGNORECASE)
# Files and folders that macOS and Spark leave next to the data.
EXTRAS = re.compile(
    r"__MACOSX|_SUCCESS|_temporary|_(common_|spark_)?metadata|_(started|committed)_\w+"
)


class Tokens(bytes):
    """UTF-8 text that is already tokenized: only a NUL (`GAP`) or a line feed ends a token."""


class FileText(NamedTuple):
    """The decoded text of one file, table or iterable.

    Attributes:
        name: The source's name in messages.
        texts: The text in consecutive chunks.
        leaves_line_open: If true, no line end is added after the last line.
    """

    name: str
    texts: Iterator[str | Tokens]
    leaves_line_open: bool


class AnySource(Protocol):
    """The interface of a source: a file, table, column or iterable that supplies corpus text."""

    @property
    def name(self) -> str:
        """The source's name in messages."""

    @property
    def path(self) -> str | None:
        """The path of the file that the source reads, if any. No output may overwrite that file."""

    @property
    def ends_midline(self) -> bool:
        """Whether the source is a byte range whose last line may continue in the next range."""

    def read(self, decoding: Decoding) -> Iterator[str | Tokens]:
        """Yields the content in chunks.

        A `str` chunk may end anywhere, even inside a token. A `Tokens` chunk holds whole tokens.
        """


@dataclass(frozen=True)
class Source:
    """A text file, or the range of its bytes from `start` up to `stop`."""

    path: str
    start: int = 0
    stop: int | None = None
    # True if the file was found in a folder, and false if the user named it directly.
    in_folder: bool = field(default=False, compare=False)
    within: str = field(default="", compare=False)  # The file's path within that folder.
    # A pipe can be read only once, so `peek` leaves its chunks here.
    _peeked: list[Iterator[bytes]] = field(default_factory=list, compare=False)

    @property
    def name(self) -> str:
        return name_of(self.path)

    @property
    def ends_midline(self) -> bool:
        return self.stop is not None

    def read(self, decoding: Decoding) -> Iterator[str]:
        """Yields the decoded text in chunks. Raises W2VError if it cannot be read or decoded."""
        skipped = read_chunks(self.path, 0, self.start) if self.start else ()
        return decode(self.chunks(), self.name, decoding, self.start, skipped)

    def chunks(self) -> Iterator[bytes]:
        """Yields the bytes in chunks, decompressed if the file is compressed."""
        return self._peeked.pop() if self._peeked else read_chunks(self.path, self.start, self.stop)

    def peek(self) -> bytes:
        """Returns the first chunk, which `chunks` will yield again."""
        head = next(chunks := self.chunks(), b"")
        if not os.path.isfile(self.path):
            self._peeked.append(chain(filter(None, [head]), chunks))
        return head


@dataclass
class Member:
    """A file in an archive."""

    name: str
    data: Iterator[bytes]
    within: str  # The file's path within the archive.
    path = None
    ends_midline = False

    def read(self, decoding: Decoding) -> Iterator[str]:
        """Yields the decoded text in chunks. A member can be read only once."""
        return decode(self.data, self.name, decoding)

    def chunks(self) -> Iterator[bytes]:
        """Yields the bytes in chunks. A member can be read only once."""
        return self.data


def find_sources(paths: Sequence[str]) -> list[Source]:
    """Returns a source for each file at these paths. The path "-" is standard input.

    Folders are searched recursively in sorted order, skipping the files that `is_left_out` rejects.

    Raises:
        W2VError: A path does not exist, or a folder has no files.
    """
    sources: list[Source] = []
    for path in paths:
        if path != "-" and not os.path.exists(path):
            raise W2VError(f"{path}: no such file or folder")
        files = list(_walk(path, ())) if os.path.isdir(path) else [path]
        if not files:
            raise W2VError(f"the folder {path} holds no files")
        for file in files:
            sources.append(Source(file, in_folder=file != path, within=file[len(path) :]))
    return sources


def without_outputs(sources: Sequence[AnySource], outputs: Sequence[str]) -> list[AnySource]:
    """Returns the sources without those that were found in a folder and are among the `outputs`.

    An interrupted run may have written its outputs into the corpus's folder, and they must not be
    read as text when the run is repeated.
    """
    own = set(map(os.path.realpath, outputs))
    found = (source for source in sources if isinstance(source, Source) and source.in_folder)
    left_out = {id(source) for source in found if os.path.realpath(source.path) in own}
    return [source for source in sources if id(source) not in left_out]


def _walk(folder: str, ancestors: tuple[str, ...]) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in ancestors:  # A symlink forms a cycle.
        return
    for name in sorted(os.listdir(folder)):
        if not is_left_out(name):
            path = os.path.join(folder, name)
            yield from _walk(path, (*ancestors, real)) if os.path.isdir(path) else [path]


def share_of(
    sources: Sequence[AnySource], rank: int, ranks: int, how: ReadingJob
) -> list[AnySource]:
    """Returns the part of the corpus that one MPI rank reads.

    The corpus is divided into `ranks` consecutive shares of about equal size in bytes. If no file
    is large compared with a share, each file goes whole to one rank. Otherwise plain UTF-8 files
    are cut into byte ranges. A cut may fall inside a line, so files also stay whole with the
    options that need complete records, lines or paragraphs: `field`, `separator`, `paragraphs`,
    `phrases`, `hold_out_last` and `by_file`. With `group_by`, rank 0 reads everything.

    Raises:
        W2VError: There are several ranks, and a source is not a regular file.
    """
    if ranks == 1:
        return list(sources)
    paths = list(map(shareable_path, sources))
    if how.group_by:  # A group's rows may be in any file.
        return list(sources) if rank == 0 else []
    needs_more = how.field or how.separator or how.paragraphs or how.phrases or how.hold_out_last
    may_cut = how.decoding.is_utf8 and not (needs_more or how.by_file)
    sizes = list(map(os.path.getsize, paths))
    total = sum(sizes)
    low, high = total * rank // ranks, total * (rank + 1) // ranks
    enough = max(sizes) * 4 * ranks <= total  # Then whole files give nearly equal shares.
    share: list[AnySource] = []
    offset = 0
    for source, path, size in zip(sources, paths, sizes, strict=True):
        if may_cut and not enough and is_plain_file(path) and not is_archive(path):
            start, stop = (cut_near(path, edge - offset, size) for edge in (low, high))
            if start < stop:
                share.append(Source(path, start, stop if stop < size else None))
        elif low <= offset + size // 2 < high:
            share.append(source)
        offset += size
    return share


def shareable_path(source: AnySource) -> str:
    """Returns the source's path. Raises W2VError if it is not a regular file, as MPI requires."""
    if source.path is None or not os.path.isfile(source.path):
        raise W2VError(
            f"{source.name}: several ranks cannot share a pipe or an iterable; give the paths of "
            "regular files"
        )
    return source.path


def cut_near(path: str, position: int, size: int, cuts: Sequence[bytes] = ANY_CUT) -> int:
    """Returns a byte offset soon after `position` at which the file can be cut.

    The offset is the end of a match of one of the `cuts` patterns, or `size` if there is no match
    before `size`. Within each chunk of the file the patterns are tried in order, so by default the
    cut is at a line end, and only a very long line is cut between tokens. A `position` at or beyond
    either end of the file gives that end.
    """
    if not 0 < position < size:
        return min(max(position, 0), size)
    for chunk in read_chunks(path, position, size):
        for cut in cuts:
            if found := re.search(cut, chunk):
                return position + found.end()
        position += len(chunk)
    return size


def is_left_out(path: str) -> bool:
    """Returns whether a file is hidden, is an image, or is metadata from macOS or Spark."""
    is_extra = any(EXTRAS.fullmatch(p) or (p[:1] == "." and p != "..") for p in path.split("/"))
    return is_extra or bool(PICTURE.search(path))


def is_included(path: str, globs: Sequence[str]) -> bool:
    """Returns whether the path matches any of the globs. With no globs, every path is included."""
    return not globs or any(matches(path, glob) for glob in globs)


def matches(path: str, glob: str) -> bool:
    """Returns whether a glob matches the file's name.

    A glob that contains a slash is matched against the end of the path instead.
    """
    path, glob = (unicodedata.normalize("NFC", text) for text in (path, glob))  # macOS stores NFD.
    glob = glob.removeprefix("./").removeprefix("**/")
    if "/" not in glob:
        return fnmatchcase(path.rpartition("/")[2], glob)
    return fnmatchcase(f"/{path}", "*/" + glob.lstrip("/").replace("**/", "*"))
