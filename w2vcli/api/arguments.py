"""The kinds of argument that the library's functions share, and the checks of their keywords."""

import difflib
import inspect
import os
import sys
from collections.abc import Callable, Collection, Container, Iterable
from typing import Any, TypeAlias, TypeVar

from w2vcli import checks
from w2vcli.formats.testsets import read_words
from w2vcli.reading import OPTIONS, Decoding
from w2vcli.settings import Settings
from w2vcli.vocab import Word, as_word

if sys.version_info >= (3, 11):
    from typing import Unpack as Unpack
else:
    from typing_extensions import Unpack as Unpack

Path: TypeAlias = str | os.PathLike[str]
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


def one_or_many(words: Word | Iterable[Word]) -> list[Word]:
    return [words] if isinstance(words, str) or not isinstance(words, Iterable) else list(words)


def words_of(words: WordList, decoding: Decoding, known: Container[str] = ()) -> list[str]:
    if isinstance(words, str | os.PathLike):
        return read_words(os.fspath(words), decoding, known)
    return list(map(as_word, words))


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
