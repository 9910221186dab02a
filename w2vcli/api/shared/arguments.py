"""The kinds of argument that the library's functions share, and their documentation."""

import difflib
import functools
import inspect
import os
from collections.abc import Callable, Container, Iterable, Mapping
from io import IOBase
from typing import Any, TypeAlias, TypeVar, cast

from w2vcli.config.options import Option, options_of
from w2vcli.config.reading import OPTIONS, SHARED_OPTIONS, UTF8, Decoding
from w2vcli.config.settings import EDGE_LAYOUT, Walks
from w2vcli.corpus.sources.libraries import cells_of, is_column, is_frame
from w2vcli.errors import SettingsError, WrongKind
from w2vcli.files.inputs import read_lines
from w2vcli.formats.testsets import read_words
from w2vcli.model.vocabulary import Word, as_word, in_order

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
# Functions that have these parameters mean the same by them.
SHARED_HELP = {
    "corpus": "Paths, tables, a column of texts, or lists of tokens.",
    "model": "A model or its path.",
    "vectors": "Vectors, a model, or the path of either.",
    "output": "A path to write, or several. Without it, nothing is written.",
    "format": "The format of the vectors that are written, if not the suffix's.",
    "report": "The path of an HTML page to write.",
    "candidates": "Answer only with these words: a list, a file's path, or vectors.",
    "exclude": "Never answer with these words: a list, or a file's path.",
    "documents": "Whether a document is each of the 'files', or each of their 'lines'.",
    "case_sensitive": "Tell upper from lower case in a word list or test set.",
    "keep_seen": "Allow answers that are in the history.",
    "decay": "The weight of each history item relative to the one after it.",
    "blend": "This share of each score comes from counting the corpus.",
    "normalize": "Scale each text's vector to length 1.",
    "id": "The field that names each record.",
    "encoding": "The encoding of texts, word lists and test sets.",
    "errors": "Whether to refuse (strict) or replace bytes that cannot be decoded.",
    "threads": "How many threads to use. The default is all CPUs.",
    "progress": "Show progress on stderr.",
}
CORPUS_OPTIONS = options_of(Decoding) | SHARED_OPTIONS
VOCABULARY_OPTIONS = options_of(Decoding) | OPTIONS
EDGE_OPTIONS = {name: options_of(Walks)[name] for name in EDGE_LAYOUT}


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


def excluded_words(words: WordList | None, decoding: Decoding = UTF8) -> tuple[str, ...]:
    """Returns the words of a list for `exclude`, which may be empty. A hashtag is no comment."""
    if isinstance(words, str | os.PathLike):
        lines = (line for _, line in read_lines(os.fspath(words), decoding))
        return tuple(line for line in lines if not line.startswith("# "))
    return () if words is None else tuple(words_of(words, decoding))


def documented(options: Mapping[str, Option] | None = None) -> Callable[[Function], Function]:
    """Completes a public function's docstring, and lets its `**options` stand for these options.

    help() and notebooks then show each as a keyword with its default, and any other is refused.
    """

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        own = {k: p for k, p in signature.parameters.items() if p.kind != p.VAR_KEYWORD}
        doc = inspect.cleandoc(function.__doc__ or "")
        helps = {k: SHARED_HELP[k] for k in own if k in SHARED_HELP and f"    {k}:" not in doc}
        for name, option in (options or {}).items():
            default = None if option.default == () or "shown" in option.metadata else option.default
            own[name] = inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
            helps[name] = option.metadata["help"]

        @functools.wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            for name in keywords.keys() - own.keys():
                close = GENSIM_NAMES.get(name) or "".join(difflib.get_close_matches(name, own, 1))
                hint = f"; use {close!r}" if close in own else ""
                raise TypeError(f"{function.__name__}() has no keyword {name!r}{hint}")
            return function(*arguments, **keywords)

        heading = "" if "Args:" in doc else "\n\nArgs:"
        checked.__doc__ = doc + heading + "".join(f"\n    {k}: {text}" for k, text in helps.items())
        vars(checked)["__signature__"] = signature.replace(parameters=list(own.values()))
        return cast(Function, checked)

    return decorate
