"""Fills the id cache with random walks. Training then reads them as it reads any text."""

from collections.abc import Iterator

import numpy as np

from w2vcli._native.graph.walker import Walker
from w2vcli._native.text.words import LINE_END, WordTable, release_free_memory, renumber
from w2vcli.basics.arrays import Flags, Ids, Ints, row_slices
from w2vcli.basics.parallel import ordered_map
from w2vcli.config.settings import Settings
from w2vcli.corpus.cache import SPAN_IDS, IdCache
from w2vcli.corpus.counting import Counts
from w2vcli.corpus.graphs.edges import EdgeList
from w2vcli.corpus.graphs.graph import build_graph
from w2vcli.errors import W2VError
from w2vcli.model.vocabulary import encode_word


class WalkedCorpus:
    """Works like `CountedCorpus`. The counts are those of the first epoch's walks."""

    period = None

    def __init__(
        self,
        listed: EdgeList,
        settings: Settings,
        threads: int,
        cache: IdCache,
        share: slice = slice(None),
    ) -> None:
        """Of each epoch's walks, this takes the `share` of one MPI rank. It empties the list."""
        self.sides, self._nodes = listed.sides, len(listed.nodes)
        names = encode_word("\n".join([*listed.nodes, ""]))
        listed.nodes.clear()
        self.graph = graph = build_graph(listed.batches, self._nodes, settings.directed)
        if not graph.edges:
            raise W2VError("the graph has no edge between two different nodes")
        release_free_memory()

        lists = graph.neighbors
        self._walker = Walker(lists.starts, lists.members, graph.bounds, settings.p, settings.q)
        self._settings = settings
        self._threads = threads
        self._cache = cache
        self._numbers = range(settings.walks * self._nodes)[share]
        self._rows: Ids | None = None
        cache.require_room(
            len(self._numbers) * (settings.walk_length + 1), "lower `walks` or `walk_length`"
        )
        visits = np.zeros(self._nodes, np.int64)
        self.counts = Counts(WordTable())
        for walks in self._walks(0, stores=True):
            np.add.at(visits, walks[walks != LINE_END], 1)
            self.counts.lines += int(np.count_nonzero(walks[:, 0] != LINE_END))
        cache.length = len(self._numbers) * (settings.walk_length + 1)
        self.counts.table.add(names, visits)
        self._cached_epoch = 0
        self._walked_epochs = {0}
        self._is_visited: Flags = visits > 0
        self._is_target = np.zeros(self._nodes, bool)
        self._is_target[lists.members] = True

    @property
    def rows(self) -> Ids:
        """Each node's row in the model, or UNKNOWN."""
        assert self._rows is not None
        return self._rows

    def renumber(self, words: list[str]) -> int:
        """Rewrites the cached walks as positions in `words`. Returns a digest of them."""
        self._rows = rows = self.counts.rows_of(words)[: self._nodes]
        cache, starts, threads = self._cache, self._cache.span_starts(), self._threads
        digests = ordered_map(lambda s: cache.renumber(s, s + SPAN_IDS, rows), starts, threads)
        return (self.graph.digest() + sum(digests)) % 2**64

    def start_epoch(self, epoch: int) -> None:
        """Puts this epoch's walks into the cache, unless they are there."""
        if epoch != self._cached_epoch:
            self._walk_epoch(epoch, stores=True)
            self._cached_epoch = epoch

    def unvisited(self) -> Ints:
        """Returns the nodes that are on no walk of the run."""
        for epoch in range(self._settings.all_epochs):
            # A resumed run has skipped some epochs.
            if epoch not in self._walked_epochs and self._may_visit_more():
                self._walk_epoch(epoch, stores=False)
        return np.flatnonzero(~self._is_visited)

    def _may_visit_more(self) -> bool:
        return bool((self._is_target & ~self._is_visited).any())

    def _walk_epoch(self, epoch: int, stores: bool) -> None:
        may_visit_more = self._may_visit_more()
        for walks in self._walks(epoch, stores):
            if may_visit_more:
                self._is_visited[walks[walks != LINE_END]] = True
        self._walked_epochs.add(epoch)

    def _walks(self, epoch: int, stores: bool) -> Iterator[Ids]:
        """Yields an epoch's walks as rows of nodes. Walk n follows from the seed and the epoch."""
        settings, width = self._settings, self._settings.walk_length + 1
        entropy = np.random.SeedSequence(settings.seed, spawn_key=(epoch,))
        seed = int(entropy.generate_state(1, np.uint64)[0])
        # Nodes that are listed together are often neighbours, and would be trained together.
        origins = np.random.RandomState(seed >> 32).permutation(self._nodes).astype(np.uint32)

        def walk(some: slice) -> Ids:
            wanted = self._numbers[some]
            numbers = np.arange(wanted.start, wanted.stop, wanted.step)
            starts = origins[numbers % self._nodes]
            walks = self._walker.walks(starts, numbers, seed, settings.walk_length)
            if stores:
                self._store(some.start * width, walks.ravel())
            return walks

        return ordered_map(walk, row_slices(len(self._numbers), width), self._threads)

    def _store(self, start: int, ids: Ids) -> None:
        if self._rows is not None:
            renumber(ids := ids.copy(), self._rows, start)
        self._cache.write(start, ids)
