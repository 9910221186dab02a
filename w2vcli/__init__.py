"""Fast word2vec. docs/python.md describes the names that are offered here.

>>> import w2vcli
>>> model = w2vcli.train("corpus.txt", skip_gram=True, size=200)
>>> model.neighbors("king")
"""

import importlib as _importlib
import typing as _typing

from w2vcli.errors import SettingsError, W2VError, W2VWarning

if _typing.TYPE_CHECKING:
    from w2vcli.api.cluster import cluster
    from w2vcli.api.compare import compare
    from w2vcli.api.convert import from_arrays, from_gensim
    from w2vcli.api.embed import embed
    from w2vcli.api.evaluate import evaluate
    from w2vcli.api.explore import diagnose
    from w2vcli.api.export import export
    from w2vcli.api.info import info
    from w2vcli.api.load import load
    from w2vcli.api.model import TrainedModel
    from w2vcli.api.phrases import phrases
    from w2vcli.api.plot import plot
    from w2vcli.api.prepare import build_vocab
    from w2vcli.api.train import NotSaved, train
    from w2vcli.api.vectors import WordVectors
    from w2vcli.vectors import UnknownWord

__version__ = "0.2.0"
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

# Each name is imported on first use, so that `import w2vcli` needs no NumPy. A command's function
# is in the library's module of its name; these are elsewhere.
_HOMES = {
    "NotSaved": "api.train",
    "TrainedModel": "api.model",
    "UnknownWord": "vectors",
    "WordVectors": "api.vectors",
    "build_vocab": "api.prepare",
    "diagnose": "api.explore",
    "from_arrays": "api.convert",
    "from_gensim": "api.convert",
}

if not _typing.TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'w2vcli' has no attribute {name!r}")
        home = _importlib.import_module(f"w2vcli.{_HOMES.get(name, f'api.{name}')}")
        return getattr(home, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
