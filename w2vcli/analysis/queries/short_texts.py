"""Embeds one short text at a time, without the set-up that reading a corpus needs."""

import re
import threading

import numpy as np

from w2vcli.analysis.lookup import Histories, find_token
from w2vcli.analysis.queries.embedding import FEWEST_JUDGED_TOKENS, UNKNOWN_WARNING
from w2vcli.basics.arrays import Floats
from w2vcli.basics.csr import CSR
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.text.scanner import Scanner
from w2vcli.model.sif import SifWeighting
from w2vcli.model.vectors import normalize

LONGEST_TEXT = 1 << 14
MOST_TOKENS_MET = 1 << 16  # A scanner remembers every token, so it is replaced after this many.
GAPS = re.compile(r"\r\n?|[\n\0]")
SURROGATE = re.compile("[\ud800-\udfff]")


class ShortTextEmbedder:
    """Gives the vectors of `embed_corpus`, bit for bit. Threads may share it."""

    def __init__(self, weighting: SifWeighting, reading: ReadingJob) -> None:
        self._weighting, self._reading = weighting, reading
        self._steps = Histories(weighting.vectors) if reading.phrases or reading.exclude else None
        self._own = threading.local()

    def embed(self, text: str, normalizes: bool) -> Floats | None:
        """Returns None if the text must be read as a corpus, as for any warning or error."""
        tokens = self._tokens(text)
        vectors = self._weighting.vectors
        index = vectors.index
        words = [token if token in index else find_token(vectors, token) for token in tokens]
        unseen = vectors.unseen(words) if vectors.subwords else ()
        words = [word for word in words if word in index or word in unseen]
        is_judged = len(tokens) >= FEWEST_JUDGED_TOKENS
        if not words or (is_judged and len(words) < (1 - UNKNOWN_WARNING) * len(tokens)):
            return None
        each = CSR(np.array([0, len(words)]), np.arange(len(words), dtype=np.uint32))
        mean = each.add_rows(
            self._weighting.rows_of(words), np.zeros((1, vectors.size), np.float32)
        )
        mean /= np.float32(len(words))
        if not np.isfinite(mean).all():
            return None
        vector: Floats = (normalize(mean) if normalizes else mean)[0]
        return vector

    def _tokens(self, text: str) -> list[str]:
        if self._reading.separator or len(text) > LONGEST_TEXT:
            return []
        if not text.isprintable() and SURROGATE.search(text := GAPS.sub(" ", text)):
            return []
        scanner = getattr(self._own, "scanner", None)
        if not scanner or scanner.table.overlong or len(scanner.table) > MOST_TOKENS_MET:
            scanner = self._own.scanner = Scanner(self._reading)
        tokens: list[str] = scanner.tokens(text)
        if scanner.table.overlong:
            return []
        return self._steps.find(tokens) if self._steps else tokens
