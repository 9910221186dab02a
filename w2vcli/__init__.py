"""Fast word2vec: train, query, evaluate and convert vectors of words, items and graph nodes.

>>> import w2vcli
>>> model = w2vcli.train("corpus.txt", skip_gram=True, size=200)
>>> model.neighbors("king")

Start with `train`, or with `load` for an existing file. Queries are methods of the `WordVectors` or
`TrainedModel` that these functions return. docs/python.md is the guide to the library.

Bad data or a failed run raises `W2VError`. Its subclasses are `SettingsError` for an invalid
argument, `UnknownWord` for a word that has no vector, and `NotSaved` for a trained model that could
not be written. An unknown keyword, or a word that is neither a string nor a whole number, raises
`TypeError`. Warnings have the category `W2VWarning`.

A missing vector file, model file, word list or test set raises Python's `FileNotFoundError`, which
is not a `W2VError`. A missing corpus raises `W2VError`. To handle every bad file, catch
`(W2VError, OSError)`.
"""

import importlib as _importlib
import typing as _typing

from w2vcli.errors import SettingsError, W2VError, W2VWarning

if _typing.TYPE_CHECKING:
    from w2vcli.api.build_vocab import build_vocab
    from w2vcli.api.cluster import cluster
    from w2vcli.api.compare import compare
    from w2vcli.api.contrast import contrast
    from w2vcli.api.diagnose import diagnose
    from w2vcli.api.embed import embed
    from w2vcli.api.evaluate import evaluate
    from w2vcli.api.export import export
    from w2vcli.api.info import info
    from w2vcli.api.load import from_arrays, from_gensim, load
    from w2vcli.api.objects.trained_model import TrainedModel
    from w2vcli.api.objects.word_vectors import WordVectors
    from w2vcli.api.phrases import phrases
    from w2vcli.api.plot import plot
    from w2vcli.api.train import NotSaved, train
    from w2vcli.model.vectors import UnknownWord

__version__ = "0.4.0"
# fmt: off
__all__ = [
    "NotSaved", "SettingsError", "TrainedModel", "UnknownWord", "W2VError", "W2VWarning",
    "WordVectors", "build_vocab", "cluster", "compare", "contrast", "diagnose", "embed", "evaluate",
    "export", "from_arrays", "from_gensim", "info", "load", "phrases", "plot", "train",
]
# fmt: on

# Each public name is imported on first use, so that `import w2vcli` does not import NumPy.
# This table gives the module of each class. A function's module follows from the function's name.
_CLASSES = {
    "NotSaved": "api.train",
    "TrainedModel": "api.objects.trained_model",
    "UnknownWord": "model.vectors",
    "WordVectors": "api.objects.word_vectors",
}

if not _typing.TYPE_CHECKING:  # A type checker that saw __getattr__ would accept any name.

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'w2vcli' has no attribute {name!r}")
        home = _CLASSES.get(name, "api.load" if name.startswith("from_") else f"api.{name}")
        return getattr(_importlib.import_module(f"w2vcli.{home}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
