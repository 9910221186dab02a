"""Fast word2vec. docs/python.md describes the names that are offered here.

>>> import w2vcli
>>> model = w2vcli.train("corpus.txt", skip_gram=True, size=200)
>>> model.neighbors("king")
"""

import importlib as _importlib
import typing as _typing

from w2vcli.errors import SettingsError, W2VError, W2VWarning

if _typing.TYPE_CHECKING:
    from w2vcli.api.compare import compare
    from w2vcli.api.contrast import contrast
    from w2vcli.api.embed import embed
    from w2vcli.api.evaluate import evaluate
    from w2vcli.api.explore import cluster, diagnose, info, plot
    from w2vcli.api.export import export
    from w2vcli.api.load import from_arrays, from_gensim, load
    from w2vcli.api.objects.trained_model import TrainedModel
    from w2vcli.api.objects.word_vectors import WordVectors
    from w2vcli.api.prepare import build_vocab, phrases
    from w2vcli.api.train import NotSaved, train
    from w2vcli.model.vectors import UnknownWord

__version__ = "0.3.0"
__all__ = [
    "NotSaved",
    "SettingsError",
    "TrainedModel",
    "UnknownWord",
    "W2VError",
    "W2VWarning",
    "WordVectors",
    "build_vocab",
    "cluster",
    "compare",
    "contrast",
    "diagnose",
    "embed",
    "evaluate",
    "export",
    "from_arrays",
    "from_gensim",
    "info",
    "load",
    "phrases",
    "plot",
    "train",
]

# Each name is imported from its module on first use, so that `import w2vcli` needs no NumPy.
_HOMES = {
    "NotSaved": "api.train",
    "TrainedModel": "api.objects.trained_model",
    "UnknownWord": "model.vectors",
    "WordVectors": "api.objects.word_vectors",
    "build_vocab": "api.prepare",
    "cluster": "api.explore",
    "compare": "api.compare",
    "contrast": "api.contrast",
    "diagnose": "api.explore",
    "embed": "api.embed",
    "evaluate": "api.evaluate",
    "export": "api.export",
    "from_arrays": "api.load",
    "from_gensim": "api.load",
    "info": "api.explore",
    "load": "api.load",
    "phrases": "api.prepare",
    "plot": "api.explore",
    "train": "api.train",
}

if not _typing.TYPE_CHECKING:  # A type checker that saw this would accept any name.

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'w2vcli' has no attribute {name!r}")
        home = _importlib.import_module(f"w2vcli.{_HOMES[name]}")
        return getattr(home, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
