"""The files that make up a corpus, and the share of them that one process reads."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from w2vcli.corpus.choosing import is_hidden
from w2vcli.corpus.source import AnySource
from w2vcli.errors import W2VError
from w2vcli.files.archives import is_archive
from w2vcli.files.reading import decode, is_plain_file, name_of, read_chunks
from w2vcli.settings import Decoding, Reading


@dataclass(frozen=True)
class Source:
    """A text file, or a range of its bytes."""

    path: str
    start: int = 0
    stop: int | None = None
    in_folder: bool = field(default=False, compare=False)  # found, and not named

    @property
    def name(self) -> str:
        return name_of(self.path) + (f" from byte {self.start}" if self.start else "")

    @property
    def ends_midline(self) -> bool:
        return self.stop is not None

    def read(self, decoding: Decoding) -> Iterator[str]:
        return decode(self.chunks(), self.name, decoding)

    def chunks(self) -> Iterator[bytes]:
        return read_chunks(self.path, self.start, self.stop)


def find_sources(paths: Sequence[str]) -> list[Source]:
    """Folders are walked in sorted order, without their hidden files."""
    sources: list[Source] = []
    for path in paths:
        if path != "-" and not os.path.exists(path):
            raise W2VError(f"{path}: no such file or folder")
        files = list(_walk(path, ())) if os.path.isdir(path) else [path]
        if not files:
            raise W2VError(f"the folder {path} holds no files")
        sources += (Source(file, in_folder=file != path) for file in files)
    return sources


def without_outputs(sources: Sequence[AnySource], outputs: Sequence[str]) -> list[AnySource]:
    """For a run that resumes: what it has written into the corpus's folders is not its text."""
    own = set(map(os.path.realpath, outputs))
    found = (source for source in sources if isinstance(source, Source) and source.in_folder)
    left_out = {id(source) for source in found if os.path.realpath(source.path) in own}
    return [source for source in sources if id(source) not in left_out]


def _walk(folder: str, ancestors: tuple[str, ...]) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in ancestors:  # a symlink that leads back up
        return
    for name in sorted(os.listdir(folder)):
        if not is_hidden(name):
            path = os.path.join(folder, name)
            yield from _walk(path, (*ancestors, real)) if os.path.isdir(path) else [path]


def share_of(
    sources: Sequence[AnySource],
    rank: int,
    ranks: int,
    decoding: Decoding,
    reading: Reading | None = None,
) -> list[AnySource]:
    """One of `ranks` consecutive shares, of about equal bytes.

    Whole files are dealt out if there are enough. Otherwise plain UTF-8 files are cut, unless the
    `reading` needs more of a file than the token at hand."""
    if ranks == 1:
        return list(sources)
    paths = list(map(_shareable_path, sources))
    how = reading or Reading()
    if how.group_by:  # a group's rows may be in any file
        return list(sources) if rank == 0 else []
    needs_more = how.field or how.separator or how.paragraphs or how.phrases or how.hold_out_last
    may_cut = decoding.is_utf8 and not needs_more
    sizes = list(map(os.path.getsize, paths))
    total = sum(sizes)
    low, high = total * rank // ranks, total * (rank + 1) // ranks
    enough = max(sizes) * 4 * ranks <= total  # then whole files give nearly equal shares
    share: list[AnySource] = []
    offset = 0
    for source, path, size in zip(sources, paths, sizes, strict=True):
        if may_cut and not enough and is_plain_file(path) and not is_archive(path):
            start, stop = (_cut_near(path, edge - offset, size) for edge in (low, high))
            if start < stop:
                share.append(Source(path, start, stop if stop < size else None))
        elif low <= offset + size // 2 < high:
            share.append(source)
        offset += size
    return share


def _shareable_path(source: AnySource) -> str:
    if source.path is None or not os.path.isfile(source.path):
        raise W2VError(
            f"{source.name}: several ranks cannot share a pipe or an iterable; name files"
        )
    return source.path


def _cut_near(path: str, position: int, size: int) -> int:
    """The next line start from `position`; in a very long line, the next token start."""
    if not 0 < position < size:
        return min(max(position, 0), size)
    for chunk in read_chunks(path, position):
        for separator in (b"\n", b"\r", b" ", b"\t"):
            if (found := chunk.find(separator)) >= 0:
                return position + found + 1
        position += len(chunk)
    return size
