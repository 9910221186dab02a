"""Validates and reads the corpus argument of the public functions other than `train`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from w2vcli.api.shared.arguments import EDGE_OPTIONS
from w2vcli.api.shared.corpus_options import CorpusOptions
from w2vcli.api.shared.progress import Status, status_for
from w2vcli.api.shared.settings import other_layout
from w2vcli.basics.parallel import thread_count
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.given import Corpus
from w2vcli.corpus.graphs.columns import EdgeOptions
from w2vcli.corpus.graphs.edges import EdgeList, read_edges
from w2vcli.corpus.indexed import IndexedCorpus
from w2vcli.errors import SettingsError
from w2vcli.model.model import Model
from w2vcli.model.vectors import Vectors


class GivenCorpus(CorpusOptions):
    """A corpus whose options have been validated and whose files have been found, but not read.

    Attributes:
        status: The progress display.
        threads: The number of threads to read with.
        found: The sources of the corpus.
        files: The paths of all input files, which no output may overwrite.
    """

    def __init__(
        self,
        corpus: Corpus,
        keywords: Mapping[str, Any],
        threads: int | None = 1,
        progress: bool | Status = False,
        strings_are_texts: bool = False,
    ) -> None:
        """Takes the corpus options from `keywords`, and finds the corpus's sources.

        With `strings_are_texts`, a string in `corpus` is a sentence instead of a path.

        Raises:
            SettingsError: An option is invalid, or does not suit this kind of corpus.
            W2VError: A path does not exist, or a folder holds no files.
        """
        self.status, self.threads = status_for(progress), thread_count(threads)
        super().__init__(keywords, self.status.advise)
        self.found = self.sources(corpus, strings_are_texts=strings_are_texts)
        self.files = self.input_files(self.found)
        self._edge_layout = {k: keywords[k] for k in EDGE_OPTIONS if keywords.get(k) is not None}

    def reading_for(self, vectors: Vectors, **fixed: Any) -> ReadingJob:
        """Returns the options to read the corpus with. Any that were not given come from `vectors`.

        `fixed` holds the fields of `ReadingJob` that the command itself sets.

        Raises:
            SettingsError: An option for edge lists was given, or the options cannot be combined.
        """
        for name in self._edge_layout:
            raise SettingsError(f"`{name}` is for the model of a graph, and this model is not one")
        return self.reading(vectors.reading, self.found, vectors.index, **fixed)

    def is_by_file(self, vectors: Vectors, documents: str | None) -> bool:
        """Returns whether each file is one document, as `reads_by_file` decides for `vectors`."""
        return self.reads_by_file(vectors.reading, self.found, documents)

    def edges(self, model: Model, vectors: Vectors) -> EdgeList:
        """Reads the corpus as an edge list for the model of a graph.

        `ends`, `weight` and `adjacency` are inherited from the model, unless they were given.

        Raises:
            W2VError: The edge list is unreadable or malformed, or an option does not apply to it.
        """
        given = self._edge_layout
        changes: dict[str, Any] = other_layout(given) | given | {"bipartite": bool(model.sides)}
        remembered = EDGE_OPTIONS.keys() - given.keys()
        options = EdgeOptions(replace(model.settings, **changes), remembered, model.sides)
        reading = self.edge_reading(vectors.reading, vectors.index)
        return read_edges(self.found, options, reading, self.threads, self.status.on_reading_edges)

    def indexed(self, vectors: Vectors, **fixed: Any) -> IndexedCorpus:
        """Reads and tokenizes the corpus, with the options from `reading_for`.

        Each line or record becomes exactly one sentence, unless `fixed` has `by_record=False`.

        Raises:
            W2VError: The corpus is unreadable or malformed, or the options cannot be combined.
        """
        reading = self.reading_for(vectors, **{"by_record": True} | fixed)
        return IndexedCorpus(self.found, reading, self.threads, self.status.on_reading)
