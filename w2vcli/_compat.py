"""Keeps the internal names of past releases importable. It also serves old arguments.

A module that has lost names ends with `__getattr__ = old_names(__name__)`. Since modules of every
layer import this one, it reaches the live code by name, and only when an old name is used.
"""

import dataclasses
import functools
import os
import pkgutil
from collections.abc import Callable, Iterator, Sequence
from typing import Any

# For each module: an old name, and the module that has it now, or "module:new_name".
MOVED = {
    "analysis.figures.word_map": dict.fromkeys(
        ("ANGLES", "LONGEST_LABEL", "RADII"), "analysis.figures.labels"
    ),
    "cli.display": dict.fromkeys(
        ("BAR_WIDTH", "LOG_SECONDS", "REDRAW_SECONDS", "Status", "clock"), "api.progress"
    ),
    "cli.plot": {"MOST_LABELS": "limits"},
    "cli.queries": {
        "Answer": "cli.display",
        "UNKNOWN_EXAMPLES": "escapes",
        "listed": "cli.display",
        "print_answers": "cli.display",
    },
    "cli.reporter": {"EPOCH_LINES": "api.monitor"},
    "corpus.blocks": {"Block": "corpus.blocks:TextBlock"},
    "files.writing": {"PARTIAL": "files.temporary"},
    "formats.load": dict.fromkeys(("HEADER", "LINE_END", "SAMPLE_LINES"), "formats.detect"),
    "formats.save": {"PROJECTOR_FILES": "formats.registry"},
    "formats.testsets": {"BAD_SCORE": "formats.pair_columns", "FILLER": "formats.cells"},
    "settings": {
        "OUTPUT_FORMATS": "formats.registry:NAMES",
        **dict.fromkeys(
            ("Decoding", "RAW_BYTES", "Reading", "TOKENIZERS", "UNICODE_FORMS", "UTF8"), "reading"
        ),
    },
    "training.mpi": dict.fromkeys(
        ("MESSAGE_FLOATS", "MESSAGE_WORDS", "STRIPES_PER_MESSAGE", "STRIPE_IDS"),
        "training.exchange",
    ),
    "vocab": {"spelled": "vocab:as_word"},
}
# For each module: the old functions that are implemented below.
RETIRED = {
    "analysis.analogy": ("solve",),
    "analysis.figures.word_map": ("draw_map",),
    "analysis.neighbors": ("neighbors",),
    "cli.options": ("keywords", "read_like", "reading"),
    "cli.queries": ("listed_rows",),
    "cli.settings_options": ("PER_RUN", "resolve"),
    "corpus.blocks": ("text_blocks",),
    "formats.load": ("load_model",),
}
PER_RUN = ("epochs", "alpha", "min_alpha", "seed", "shuffle", "init", "hold_out_last", "preset")
# What the presets that have changed meant in the second release.
_BOTH = {"cbow": True, "noise_sharing": 16, "sample": 4e-05, "subwords": "5-5", "matrix": "sum"}
_RELEASED_PRESETS: dict[str, dict[str, Any]] = {
    "fast": {"size": 64, "window": 8, "negative": 11, "epochs": 2, "alpha": 0.15, **_BOTH},
    "best": {"size": 192, "window": 10, "negative": 17, "epochs": 10, "alpha": 0.065, **_BOTH}
    | {"noise_power": 0.5},
    "items": {"cbow": False, "size": 64, "window": 12, "negative": 40, "noise_sharing": 1}
    | {"sample": 0, "epochs": 30, "alpha": 0.05, "min_count": 1},
}


def old_names(module: str) -> Callable[[str], Any]:
    """Returns the `__getattr__` that serves a module's old names."""
    path = module.removeprefix("w2vcli.")

    def find(name: str) -> Any:
        if name in RETIRED.get(path, ()):
            return globals()[name]
        if home := MOVED.get(path, {}).get(name):
            return _live(home if ":" in home else f"{home}:{name}")
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find


def _live(name: str) -> Any:
    return pkgutil.resolve_name(f"w2vcli.{name}")


def preset_of_checkpoint(name: Any, path: Any) -> dict[str, Any] | None:
    """Returns a preset's old options, if the checkpoint at `path` was begun with them."""
    has_changed = isinstance(name, str) and name in _RELEASED_PRESETS
    return _RELEASED_PRESETS[name] if has_changed and is_released_checkpoint(path) else None


def is_released_checkpoint(path: Any) -> bool:
    """Returns whether `path` is a checkpoint that was begun by one of the first two releases."""
    model = path and os.path.exists(path) and _live("formats.load:load")(os.fspath(path)).model
    return bool(model and model.checkpoint and "update" not in model.checkpoint["options"])


def solve(unit: Any, a: int, b: int, c: int, count: int, method: str = "add") -> Any:
    """Answers an analogy whose words are given as rows."""
    return _live("analysis.analogy:complete")(unit, unit.take([a, b, c]), count, method)


def draw_map(unit: Any, queries: Sequence[int], count: int, format: str) -> Any:
    """Draws words that are given as rows."""
    return _live("analysis.figures.word_map:draw_words")(unit, unit.take(queries), count, format)


def neighbors(
    unit: Any, queries: Sequence[int], count: int, candidates: Sequence[int] | None = None
) -> Any:
    """Yields the neighbours of each query. Queries and candidates are given as rows."""
    pool = unit if candidates is None else unit.take(candidates)
    return _live("analysis.neighbors:near_each")(pool, unit.take(queries), count)


def reading(command: Callable[..., Any]) -> Any:
    """Adds the corpus options to a command, and passes three of them on as a Reading."""

    @functools.wraps(command)
    def wrapped(corpus_options: dict[str, Any], **rest: Any) -> Any:
        given = _live("api.corpus_options:CorpusOptions")(corpus_options)
        first = {name: given.given[name] for name in given.given.keys() & {"lowercase", "tokenize"}}
        return command(reading=_live("reading:Reading")(given.decoding, **first), **rest)

    return _live("cli.options:corpus_options")(wrapped)


def keywords(reading: Any) -> Any:
    """Returns the corpus options that the user gave, as the library's keywords."""
    values = _live("cli.options:click").get_current_context().params
    given = {name: values[name] for name in _live("reading:OPTIONS") if name in values}
    given |= {"lowercase": reading.lowercase, "tokenize": reading.tokenize}
    return _live("cli.options:only_given")(**vars(reading.decoding), **given)


def read_like(model: Any, reading: Any) -> Any:
    """Returns the model's way of reading, with the options that the user gave."""
    given = _live("cli.options:only_given")(**reading.stored())
    return dataclasses.replace(reading, **model.reading.stored() | given)


def listed_rows(vectors: Any, path: str, decoding: Any, status: Any) -> Any:
    """Returns the rows of the words in a file."""
    words = _live("formats.testsets:read_words")(path, decoding, vectors.index)
    return vectors.rows_among(_live("lookup:find_list")(vectors, words, path, status.line).values())


def resolve(chosen: dict[str, Any], earlier: Any, default_alpha: Callable[[bool], float]) -> Any:
    """Builds Settings from what the user gave, then from `earlier`, then from the defaults."""
    given = _live("cli.options:given")
    inheritable = set() if earlier is None else set(chosen) - set(PER_RUN)
    own = {name: value for name, value in chosen.items() if name not in inheritable or given(name)}
    return _live("api.train_settings:settings_from")(own, earlier, default_alpha)


def text_blocks(sources: Sequence[Any], reading: Any) -> Iterator[Any]:
    """Yields a corpus as text in which only white space separates the tokens."""
    space = _live("corpus.tokenizers:spacer")(reading)
    files = _live("corpus.opening:file_texts")(sources, reading, 1)
    for block in _live("corpus.blocks:blocks")(files, reading):
        yield block if isinstance(block, bytes) else space(_live("corpus.blocks:joined")(block))


def load_model(path: str) -> Any:
    """Reads a whole model into memory."""
    loaded = _live("formats.load:load")(path)
    if not loaded.model:
        raise _live("errors:W2VError")(
            f"{loaded.vectors.name} holds plain vectors; this needs a model (a .w2v file)"
        )
    return loaded.model


def relay(monitor: Any, listener: Any) -> None:
    """Makes a monitor pass every event on to a Listener, which `train` takes as `progress`."""

    def both(own: Callable[..., Any], theirs: Callable[..., Any], *arguments: Any) -> Any:
        own(*arguments)
        return theirs(*arguments)

    for name in vars(_live("training.job:Listener")):
        if not name.startswith("_"):
            methods = getattr(monitor, name), getattr(listener, name)
            setattr(monitor, name, functools.partial(both, *methods))
