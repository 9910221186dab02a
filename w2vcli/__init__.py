"""Fast word2vec. docs/python.md describes the names that are offered here.

>>> import w2vcli
>>> model = w2vcli.train("corpus.txt", skip_gram=True, size=200)
>>> model.neighbors("king")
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

# Each name is imported from its module on first use, so that `import w2vcli` needs no NumPy.
_CLASSES = {
    "NotSaved": "api.train",
    "TrainedModel": "api.objects.trained_model",
    "UnknownWord": "model.vectors",
    "WordVectors": "api.objects.word_vectors",
}

if not _typing.TYPE_CHECKING:  # A type checker that saw this would accept any name.

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'w2vcli' has no attribute {name!r}")
        home = _CLASSES.get(name, "api.load" if name.startswith("from_") else f"api.{name}")
        return getattr(_importlib.import_module(f"w2vcli.{home}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
