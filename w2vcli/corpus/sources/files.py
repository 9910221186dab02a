"""The sources of a corpus: which files belong to it, and which share of them one rank reads."""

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

GAP = "\0"
ANY_CUT = (b"\n", b"\r", b" ", b"\t")
# Folders of documentation have pictures among their text.
PICTURE = re.compile(r"\.(png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?)(\.gz)?$", re.IGNORECASE)
EXTRAS = re.compile(
    r"__MACOSX|_SUCCESS|_temporary|_(common_|spark_)?metadata|_(started|committed)_\w+"
)


class Tokens(bytes):
    """UTF-8 text that is already tokenised: only a GAP or a line feed ends a token."""


class FileText(NamedTuple):
    """The decoded text of one file, table or iterable."""

    name: str
    texts: Iterator[str | Tokens]
    leaves_line_open: bool


class AnySource(Protocol):
    """What the reader needs from any kind of source."""

    @property
    def name(self) -> str:
        """What messages call it."""

    @property
    def path(self) -> str | None:
        """The file that it reads, which no output may replace."""

    @property
    def ends_midline(self) -> bool:
        """Whether its last line goes on in another range of the same file."""

    def read(self, decoding: Decoding) -> Iterator[str | Tokens]:
        """Yields text that may be cut anywhere, or else runs of whole tokens."""


@dataclass(frozen=True)
class Source:
    """A text file, or a range of its bytes."""

    path: str
    start: int = 0
    stop: int | None = None
    # The file was found in a folder, and not named by the user.
    in_folder: bool = field(default=False, compare=False)
    within: str = field(default="", compare=False)  # This is its path within that folder.
    # A pipe can be read only once, so `peek` leaves its chunks here.
    _peeked: list[Iterator[bytes]] = field(default_factory=list, compare=False)

    @property
    def name(self) -> str:
        return name_of(self.path)

    @property
    def ends_midline(self) -> bool:
        return self.stop is not None

    def read(self, decoding: Decoding) -> Iterator[str]:
        skipped = read_chunks(self.path, 0, self.start) if self.start else ()
        return decode(self.chunks(), self.name, decoding, self.start, skipped)

    def chunks(self) -> Iterator[bytes]:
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
    within: str  # This is its path within the archive.
    path = None
    ends_midline = False

    def read(self, decoding: Decoding) -> Iterator[str]:
        return decode(self.data, self.name, decoding)

    def chunks(self) -> Iterator[bytes]:
        return self.data


def find_sources(paths: Sequence[str]) -> list[Source]:
    """Returns the files at these paths. Folders are walked in order, without hidden files."""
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
    """Leaves out the files that an interrupted run wrote into the corpus's folders."""
    own = set(map(os.path.realpath, outputs))
    found = (source for source in sources if isinstance(source, Source) and source.in_folder)
    left_out = {id(source) for source in found if os.path.realpath(source.path) in own}
    return [source for source in sources if id(source) not in left_out]


def _walk(folder: str, ancestors: tuple[str, ...]) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in ancestors:  # A symlink leads back up.
        return
    for name in sorted(os.listdir(folder)):
        if not is_left_out(name):
            path = os.path.join(folder, name)
            yield from _walk(path, (*ancestors, real)) if os.path.isdir(path) else [path]


def share_of(
    sources: Sequence[AnySource], rank: int, ranks: int, how: ReadingJob
) -> list[AnySource]:
    """Returns one of `ranks` consecutive shares of the corpus, which have about equal bytes.

    If there are enough files, they are dealt out whole. Otherwise plain UTF-8 files are cut, unless
    `how` a token is read depends on the text around it.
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
    if source.path is None or not os.path.isfile(source.path):
        raise W2VError(
            f"{source.name}: several ranks cannot share a pipe or an iterable; name files"
        )
    return source.path


def cut_near(path: str, position: int, size: int, cuts: Sequence[bytes] = ANY_CUT) -> int:
    """Returns a place soon after `position` where a pattern of `cuts` ends, or else `size`.

    The first pattern is preferred, so by default only a very long line is cut between its tokens.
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
    """Returns whether a file is hidden, is a picture, or is an extra that macOS or Spark leaves."""
    is_extra = any(EXTRAS.fullmatch(p) or (p[:1] == "." and p != "..") for p in path.split("/"))
    return is_extra or bool(PICTURE.search(path))


def is_included(path: str, globs: Sequence[str]) -> bool:
    return not globs or any(matches(path, glob) for glob in globs)


def matches(path: str, glob: str) -> bool:
    """Matches a glob against the file's name, or if it has a slash against the end of its path."""
    path, glob = (unicodedata.normalize("NFC", text) for text in (path, glob))  # macOS stores NFD.
    glob = glob.removeprefix("./").removeprefix("**/")
    if "/" not in glob:
        return fnmatchcase(path.rpartition("/")[2], glob)
    return fnmatchcase(f"/{path}", "*/" + glob.lstrip("/").replace("**/", "*"))
