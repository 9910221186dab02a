"""The files that make up a corpus, and the share of them that one process reads."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from w2vcli.errors import W2VError
from w2vcli.files.reading import is_plain_file, read_chunks
from w2vcli.settings import Decoding


@dataclass(frozen=True)
class Source:
    path: str
    start: int = 0
    stop: int | None = None


def find_sources(paths: Sequence[str]) -> list[Source]:
    """Folders are walked in sorted order, without their hidden files."""
    sources: list[Source] = []
    for path in paths:
        if path != "-" and not os.path.exists(path):
            raise W2VError(f"{path}: no such file or folder")
        files = list(_walk(path, ())) if os.path.isdir(path) else [path]
        if not files:
            raise W2VError(f"the folder {path} holds no files")
        sources += map(Source, files)
    return sources


def _walk(folder: str, ancestors: tuple[str, ...]) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in ancestors:  # a symlink that leads back up
        return
    for name in sorted(os.listdir(folder)):
        if not name.startswith("."):
            path = os.path.join(folder, name)
            yield from _walk(path, (*ancestors, real)) if os.path.isdir(path) else [path]


def share_of(sources: Sequence[Source], rank: int, ranks: int, decoding: Decoding) -> list[Source]:
    """One of `ranks` consecutive shares, of about equal bytes.

    Whole files are dealt out if there are enough. Otherwise plain UTF-8 files are cut."""
    if ranks == 1:
        return list(sources)
    for source in sources:
        if not os.path.isfile(source.path):
            raise W2VError(f"{source.path}: several ranks cannot share a pipe; name files")
    sizes = [os.path.getsize(source.path) for source in sources]
    total = sum(sizes)
    low, high = total * rank // ranks, total * (rank + 1) // ranks
    enough = max(sizes) * 4 * ranks <= total  # then whole files give nearly equal shares
    share, offset = [], 0
    for source, size in zip(sources, sizes, strict=True):
        if not enough and decoding.is_utf8 and is_plain_file(source.path):
            start, stop = (_cut_near(source.path, edge - offset, size) for edge in (low, high))
            if start < stop:
                share.append(Source(source.path, start, stop if stop < size else None))
        elif low <= offset + size // 2 < high:
            share.append(source)
        offset += size
    return share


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
