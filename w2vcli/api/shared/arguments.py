"""Types, conversions and descriptions of the arguments that several public functions take."""

import difflib
import functools
import inspect
import os
import re
import textwrap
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

DOC_WIDTH = 96  # help() indents a docstring by four more columns.
# The w2vcli keyword for each gensim keyword. The error for an unknown keyword suggests it.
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
# `documented` adds these descriptions to each function that has a parameter of the same name,
# unless the function's own docstring describes that parameter.
SHARED_HELP = {
    "corpus": (
        "One or more paths of files or folders, a data frame (with `field`), a column of texts, or "
        "an iterable of token lists."
    ),
    "model": "A model, or the path of a model file.",
    "vectors": "A `WordVectors` or `TrainedModel`, or the path of a vector or model file.",
    "output": "The path of a file to write, or several paths. By default nothing is written.",
    "format": (
        "The file format of the written vectors, such as 'bin', 'text', 'glove' or 'fasttext'. By "
        "default the path's suffix decides."
    ),
    "report": "The path of an HTML report to write, which needs matplotlib.",
    "n": "The maximum number of answers to each query.",
    "method": "The analogy formula: 'add' for 3CosAdd, or 'mul' for 3CosMul.",
    "candidates": (
        "Answer only with these words: a list, the path of a file with one word per line, or a "
        "`WordVectors`, such as the result of `select`."
    ),
    "exclude": "Never answer with these words: a list, or the path of a file with one per line.",
    "min_count": "Never answer with a word whose count is lower. The vectors must have counts.",
    "documents": (
        "'files' makes each file one document, and 'lines' each line. The default is 'files' for "
        "a folder or archive of plain text, and otherwise 'lines'."
    ),
    "case_sensitive": (
        "If True, the words of a word list or test set must match the vocabulary's letter case."
    ),
    "keep_seen": (
        "If True, an answer may be an item of the history or, in a graph, an existing link."
    ),
    "decay": (
        "The weight of each history item relative to the item after it, from 0 to 1. The default "
        "is 0.4, or 1 if the model was trained with `fixed_window`. But a model that was trained "
        "with `next_epochs` stores its own default."
    ),
    "fallback": (
        "If True, a history with no known word is answered with the most frequent words. In a "
        "graph, an unknown node is answered with the nodes that the random walks visited most."
    ),
    "blend": (
        "The share of each score, from 0 to 1, that comes from co-occurrence counts in the corpus "
        "(in a graph, from common neighbours). The rest comes from the model."
    ),
    "normalize": "If True, scale each text's vector to length 1.",
    "id": "The field of a table that holds each record's id.",
    "encoding": "The encoding of corpora, word lists and test sets. Vector files are always UTF-8.",
    "errors": "'strict' makes bytes that cannot be decoded an error, and 'replace' replaces them.",
    "threads": "The number of threads. The default is all CPUs that the process may use.",
    "progress": "If True, show progress on stderr.",
}
CORPUS_OPTIONS = options_of(Decoding) | SHARED_OPTIONS
VOCABULARY_OPTIONS = options_of(Decoding) | OPTIONS
EDGE_OPTIONS = {name: options_of(Walks)[name] for name in EDGE_LAYOUT}


def paths_among(*given: object) -> list[str]:
    """Returns the arguments that are paths, as strings, and drops all other arguments."""
    return [os.fspath(item) for item in given if isinstance(item, str | os.PathLike)]


def output_paths(name: str, given: object) -> list[str]:
    """Returns the paths in an output argument, which may hold none, one or several.

    Args:
        name: The parameter's name, for the error message.
        given: The argument's value. None and False mean that nothing is to be written.

    Raises:
        WrongKind: A value is not a path.
    """
    if given is None or given is False:
        return []
    is_several = isinstance(given, Iterable) and not isinstance(given, str | bytes | IOBase)
    paths = list(in_order(given)) if is_several else [given]
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise WrongKind(f"`{name}` must be the path of a file to write", path)
    return paths_among(*paths)


def output_path(name: str, given: object) -> str | None:
    """Returns the path in an output argument that takes at most one, or None if it has none.

    The parameters are those of `output_paths`.

    Raises:
        SettingsError: There are several paths, or a value is not a path.
    """
    if len(paths := output_paths(name, given)) > 1:
        raise SettingsError(f"`{name}` names one file, and not {len(paths)}")
    return next(iter(paths), None)


def one_or_many(words: Word | Iterable[Word]) -> list[Word]:
    """Returns one word, or an iterable or column of words, as a list. A set is sorted.

    Raises:
        WrongKind: `words` is a bytes object or a whole data frame.
    """
    # Both are iterable, but bytes would yield integers, and a data frame its column names.
    if isinstance(words, bytes) or is_frame(words):
        raise WrongKind("words must be strings or whole numbers, in a list or a column", words)
    if is_column(words):
        return list(cells_of(words))
    if isinstance(words, str) or not isinstance(words, Iterable):
        return [words]
    return list(in_order(words))


def words_of(words: WordList, decoding: Decoding, known: Container[str] = ()) -> list[str]:
    """Returns the words of a word list as strings.

    Args:
        words: The words, or the path of a file with one word per line. A string is always a path.
        decoding: How to decode the file.
        known: The vocabulary. A line that looks like a comment is kept if it is one of these words.

    Raises:
        W2VError: The file cannot be read, or holds no words.
    """
    if isinstance(words, str | os.PathLike):
        return read_words(os.fspath(words), decoding, known)
    return list(map(as_word, one_or_many(words)))


def excluded_words(words: WordList | None, decoding: Decoding = UTF8) -> tuple[str, ...]:
    """Returns the words that an `exclude` argument lists.

    `words` is a list, the path of a file, or None for no words. An empty list or file is allowed.
    In a file, only a line that starts with "# " is a comment, so a hashtag can be excluded.
    """
    if isinstance(words, str | os.PathLike):
        lines = (line for _, line in read_lines(os.fspath(words), decoding))
        return tuple(line for line in lines if not line.startswith("# "))
    return () if words is None else tuple(words_of(words, decoding))


def documented(options: Mapping[str, Option] | None = None) -> Callable[[Function], Function]:
    """Returns a decorator that completes the docstring and the signature of a public function.

    The decorator extends the docstring's `Args:` section, which it creates if necessary ahead of
    any `Returns:` and `Raises:` sections. It adds the text from `SHARED_HELP` for each parameter
    that the docstring does not describe, and puts the entries in the order of the signature. The
    decorated function raises TypeError for an unknown keyword, and suggests a similar keyword or
    the equivalent of a gensim keyword.

    Args:
        options: The options that the function accepts through `**options`, by name. Each option
            becomes a keyword-only parameter in the signature and an entry under `Args:`, so that
            help() and notebooks show its default and its description.
    """

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        own = {k: p for k, p in signature.parameters.items() if p.kind != p.VAR_KEYWORD}
        doc, closing = _split_at_results(inspect.cleandoc(function.__doc__ or ""))
        opening, _, described = doc.partition("\n\nArgs:\n")
        helps = {k: SHARED_HELP[k] for k in own if k in SHARED_HELP}
        for name, option in (options or {}).items():
            details = option.metadata
            hides_default = "shown" in details and not details.get("keeps_default")
            default = None if option.default == () or hides_default else option.default
            own[name] = inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
            shown = f" Default: {details['shown']}." if "shown" in details else ""
            helps[name] = details["help"] + shown

        @functools.wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            for name in keywords.keys() - own.keys():
                close = GENSIM_NAMES.get(name) or "".join(difflib.get_close_matches(name, own, 1))
                hint = f"; use {close!r}" if close in own else ""
                raise TypeError(f"{function.__name__}() has no keyword {name!r}{hint}")
            return function(*arguments, **keywords)

        entries = {k: _entry(k, text) for k, text in helps.items()} | _entries_in(described)
        ordered = [entries.pop(k) for k in own if k in entries]
        checked.__doc__ = "\n".join([opening, "", "Args:", *ordered, *entries.values()]) + closing
        vars(checked)["__signature__"] = signature.replace(parameters=list(own.values()))
        return cast(Function, checked)

    return decorate


def _entry(name: str, text: str) -> str:
    """Returns a parameter's entry for an `Args:` section, wrapped to `DOC_WIDTH` columns."""
    return textwrap.fill(
        f"    {name}: {text}", DOC_WIDTH, subsequent_indent=" " * 8, break_on_hyphens=False
    )


def _entries_in(section: str) -> dict[str, str]:
    """Splits the text of an `Args:` section into its entries, by parameter name."""
    entries = re.split(r"\n(?=    \S)", section) if section else []
    return {entry.partition(":")[0].lstrip(" *"): entry for entry in entries}


def _split_at_results(doc: str) -> tuple[str, str]:
    """Splits a docstring before its first `Returns:`, `Yields:` or `Raises:` section, if any."""
    found = re.search(r"\n+(Returns|Yields|Raises):\n", doc)
    return (doc[: found.start()], doc[found.start() :]) if found else (doc, "")
