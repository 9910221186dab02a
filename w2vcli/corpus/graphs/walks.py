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
    """A corpus of random walks on a graph, with the interface of `CountedCorpus`.

    Each epoch has new walks. `counts` holds how often the first epoch's walks visit each node.
    """

    period = None

    def __init__(
        self,
        listed: EdgeList,
        settings: Settings,
        threads: int,
        cache: IdCache,
        share: slice = slice(None),
    ) -> None:
        """Builds the graph, and writes the first epoch's walks to the cache.

        Args:
            listed: The edges. Its nodes and batches are emptied, to save memory.
            settings: The settings of the walks, such as `walks`, `walk_length`, `p` and `q`.
            threads: The number of threads that generate walks.
            cache: The id cache from which training reads the walks.
            share: The slice of each epoch's walks that this MPI rank generates.

        Raises:
            W2VError: The graph has no edge, or the walks do not fit in the cache's folder.
        """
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
        """Each node's row in the model, or UNKNOWN. Call `renumber` first."""
        assert self._rows is not None
        return self._rows

    def renumber(self, words: list[str]) -> int:
        """Rewrites the node ids in the cached walks as positions in the vocabulary `words`.

        Returns:
            A checksum of the graph and the walks.
        """
        self._rows = rows = self.counts.rows_of(words)[: self._nodes]
        cache, starts, threads = self._cache, self._cache.span_starts(), self._threads
        digests = ordered_map(lambda s: cache.renumber(s, s + SPAN_IDS, rows), starts, threads)
        return (self.graph.digest() + sum(digests)) % 2**64

    def start_epoch(self, epoch: int) -> None:
        """Writes this epoch's walks to the cache, unless the cache already holds them."""
        if epoch != self._cached_epoch:
            self._walk_epoch(epoch, stores=True)
            self._cached_epoch = epoch

    def unvisited(self) -> Ints:
        """Returns the ids of the nodes that no walk visits in any epoch."""
        for epoch in range(self._settings.all_epochs):
            # A resumed run has skipped some epochs, so their walks are generated here.
            if epoch not in self._walked_epochs and self._may_visit_more():
                self._walk_epoch(epoch, stores=False)
        return np.flatnonzero(~self._is_visited)

    def _may_visit_more(self) -> bool:
        """Returns whether an edge leads to a node that no walk has visited yet."""
        return bool((self._is_target & ~self._is_visited).any())

    def _walk_epoch(self, epoch: int, stores: bool) -> None:
        may_visit_more = self._may_visit_more()
        for walks in self._walks(epoch, stores):
            if may_visit_more:
                self._is_visited[walks[walks != LINE_END]] = True
        self._walked_epochs.add(epoch)

    def _walks(self, epoch: int, stores: bool) -> Iterator[Ids]:
        """Yields an epoch's walks in batches, a row of node ids per walk.

        A walk's randomness depends only on the seed, the epoch and the walk's number. With
        `stores`, the walks are also written to the cache.
        """
        settings, width = self._settings, self._settings.walk_length + 1
        entropy = np.random.SeedSequence(settings.seed, spawn_key=(epoch,))
        seed = int(entropy.generate_state(1, np.uint64)[0])
        # Shuffle the start nodes. Nodes with adjacent ids are often neighbours, and their walks
        # would otherwise be trained one after another.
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
