"""The kinds of argument that the library's functions share, and the checks of their keywords."""

import difflib
import inspect
import os
import sys
from collections.abc import Callable, Collection, Container, Iterable
from io import IOBase
from typing import Any, TypeAlias, TypeVar

from w2vcli.config import checks
from w2vcli.config.reading import OPTIONS, Decoding
from w2vcli.config.settings import Settings
from w2vcli.corpus.sources.libraries import cells_of, is_column, is_frame
from w2vcli.errors import SettingsError, WrongKind
from w2vcli.formats.testsets import read_words
from w2vcli.model.vocabulary import Word, as_word, in_order

if sys.version_info >= (3, 11):
    from typing import Unpack as Unpack
else:
    from typing_extensions import Unpack as Unpack

Path: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = Path | Iterable[Path]
WordList: TypeAlias = Path | Iterable[Word]  # A path names a file with a word on each line.
Function = TypeVar("Function", bound=Callable[..., Any])

GENSIM_NAMES = {
    "vector_size": "size",
    "sg": "skip_gram",
    "hs": "objective",
    "workers": "threads",
    "ns_exponent": "noise_power",
    "max_final_vocab": "max_vocab",
    "shrink_windows": "fixed_window",
    "min_n": "subwords",
    "max_n": "subwords",
    "callbacks": "callback",
}
# The defaults of these settings depend on other settings, so a signature shows None.
DEPENDENT_DEFAULTS = ("alpha", "min_alpha", "noise_sharing", "buckets")


def paths_among(*given: object) -> list[str]:
    """Returns those of a call's arguments that name a file."""
    return [os.fspath(item) for item in given if isinstance(item, str | os.PathLike)]


def output_paths(name: str, given: object) -> list[str]:
    """Returns the files that an argument asks to have written: none, one or several."""
    if given is None or given is False:
        return []
    is_several = isinstance(given, Iterable) and not isinstance(given, str | bytes | IOBase)
    paths = list(in_order(given)) if is_several else [given]
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise WrongKind(f"`{name}` is the path of a file to write", path)
    return paths_among(*paths)


def output_path(name: str, given: object) -> str | None:
    """Returns the file to write, for an argument that can name only one."""
    if len(paths := output_paths(name, given)) > 1:
        raise SettingsError(f"`{name}` names one file, and not {len(paths)}")
    return next(iter(paths), None)


def one_or_many(words: Word | Iterable[Word]) -> list[Word]:
    # These could be walked too, and would give bytes, or the names of columns.
    if isinstance(words, bytes) or is_frame(words):
        raise WrongKind("words are strings or whole numbers, in a list or a column", words)
    if is_column(words):
        return list(cells_of(words))
    if isinstance(words, str) or not isinstance(words, Iterable):
        return [words]
    return list(in_order(words))


def words_of(words: WordList, decoding: Decoding, known: Container[str] = ()) -> list[str]:
    if isinstance(words, str | os.PathLike):
        return read_words(os.fspath(words), decoding, known)
    return list(map(as_word, one_or_many(words)))


def check_cut(min_count: int | None, max_vocab: int | None) -> None:
    """Checks the two limits on a vocabulary."""
    if min_count is not None:
        checks.whole("min_count", min_count, 0)
    if max_vocab is not None:
        checks.whole("max_vocab", max_vocab, 1)


def refuse_unknown(function: Callable[..., Any], given: Collection[str]) -> None:
    """Raises TypeError for a keyword that the function's signature lacks, and suggests another."""
    known = inspect.signature(function).parameters
    for name in given:
        if name not in known:
            close = GENSIM_NAMES.get(name) or next(iter(difflib.get_close_matches(name, known)), "")
            hint = f"; use {close!r}" if close in known else ""
            raise TypeError(f"{function.__name__}() has no keyword {name!r}{hint}")


def with_keywords(keywords: type) -> Callable[[Function], Function]:
    """Makes help() and notebooks show a TypedDict's keys in place of `**options`."""
    defaults = vars(Settings()) | vars(Decoding()) | dict.fromkeys(DEPENDENT_DEFAULTS)
    defaults |= {"iter": Settings.epochs, "skip_gram": False}
    for name, option in OPTIONS.items():
        defaults[name] = None if option.default == () else option.default
    listed = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=defaults[name], annotation=kind
        )
        for name, kind in keywords.__annotations__.items()
    ]

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        vars(function)["__signature__"] = signature.replace(parameters=[*own, *listed])
        return function

    return decorate
