"""Fast word2vec. docs/python.md describes the names that are offered here.

>>> import w2vcli
>>> model = w2vcli.train("corpus.txt", skip_gram=True, size=200)
>>> model.neighbors("king")
"""

import importlib as _importlib
import typing as _typing

from w2vcli.errors import SettingsError, W2VError, W2VWarning

if _typing.TYPE_CHECKING:
    from w2vcli._library.build_vocab import build_vocab
    from w2vcli._library.cluster import cluster
    from w2vcli._library.compare import compare
    from w2vcli._library.convert import from_arrays, from_gensim
    from w2vcli._library.diagnose import diagnose
    from w2vcli._library.embed import embed
    from w2vcli._library.evaluate import evaluate
    from w2vcli._library.export import export
    from w2vcli._library.info import info
    from w2vcli._library.load import load
    from w2vcli._library.model import TrainedModel
    from w2vcli._library.phrases import phrases
    from w2vcli._library.plot import plot
    from w2vcli._library.train import NotSaved, train
    from w2vcli._library.vectors import WordVectors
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
    "NotSaved": "_library.train",
    "TrainedModel": "_library.model",
    "UnknownWord": "vectors",
    "WordVectors": "_library.vectors",
    "from_arrays": "_library.convert",
    "from_gensim": "_library.convert",
}

if not _typing.TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'w2vcli' has no attribute {name!r}")
        home = _importlib.import_module(f"w2vcli.{_HOMES.get(name, f'_library.{name}')}")
        return getattr(home, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
