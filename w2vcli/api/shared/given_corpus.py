"""The corpus of a call: its files, how they are read, and where progress is shown."""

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
    """A corpus whose options are checked and whose files are found. None has been read yet."""

    def __init__(
        self,
        corpus: Corpus,
        keywords: Mapping[str, Any],
        threads: int | None = 1,
        progress: bool | Status = False,
        strings_are_texts: bool = False,
    ) -> None:
        self.status, self.threads = status_for(progress), thread_count(threads)
        super().__init__(keywords, self.status.advise)
        self.found = self.sources(corpus, strings_are_texts=strings_are_texts)
        self.files = self.input_files(self.found)
        self._edge_layout = {k: keywords[k] for k in EDGE_OPTIONS if keywords.get(k) is not None}

    def reading_for(self, vectors: Vectors, **fixed: Any) -> ReadingJob:
        """Builds the Reading of a corpus that is put to these vectors."""
        for name in self._edge_layout:
            raise SettingsError(f"`{name}` is for the model of a graph, and this is none")
        return self.reading(vectors.reading, self.found, vectors.index, **fixed)

    def is_by_file(self, vectors: Vectors, documents: str | None) -> bool:
        """Returns whether each file is one document. That is the default for folders of text."""
        return self.reads_by_file(vectors.reading, self.found, documents)

    def edges(self, model: Model, vectors: Vectors) -> EdgeList:
        """Reads the corpus as the edges of this model's graph."""
        given = self._edge_layout
        changes: dict[str, Any] = other_layout(given) | given | {"bipartite": bool(model.sides)}
        remembered = EDGE_OPTIONS.keys() - given.keys()
        options = EdgeOptions(replace(model.settings, **changes), remembered, model.sides)
        reading = self.edge_reading(vectors.reading, vectors.index)
        return read_edges(self.found, options, reading, self.threads, self.status.on_reading_edges)

    def indexed(self, vectors: Vectors, **fixed: Any) -> IndexedCorpus:
        """Reads the corpus for these vectors, with a sentence for each record by default."""
        reading = self.reading_for(vectors, **{"by_record": True} | fixed)
        return IndexedCorpus(self.found, reading, self.threads, self.status.on_reading)
