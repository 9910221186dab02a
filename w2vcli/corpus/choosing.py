"""Which files of a folder or an archive belong to the corpus."""

from collections.abc import Sequence
from fnmatch import fnmatchcase


def is_hidden(path: str) -> bool:
    """Also what macOS adds to an archive."""
    return any(part == "__MACOSX" or (part[:1] == "." and part != "..") for part in path.split("/"))


def is_included(path: str, globs: Sequence[str]) -> bool:
    return not globs or any(matches(path, glob) for glob in globs)


def matches(path: str, glob: str) -> bool:
    """A glob is for the file's name; or, with a slash, for the end of its path."""
    glob = glob.removeprefix("./").removeprefix("**/")
    if "/" not in glob:
        return fnmatchcase(path.rpartition("/")[2], glob)
    return fnmatchcase(f"/{path}", "*/" + glob.lstrip("/").replace("**/", "*"))
