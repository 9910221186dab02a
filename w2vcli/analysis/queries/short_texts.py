"""A fast path that embeds a few short texts, without the cost of setting up a corpus reader."""

import re
import threading
from collections.abc import Sequence

import numpy as np

from w2vcli.analysis.lookup import Histories, find_token
from w2vcli.analysis.queries.embedding import FEWEST_JUDGED_TOKENS, UNKNOWN_WARNING
from w2vcli.basics.arrays import Floats
from w2vcli.basics.csr import CSR
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.text.scanner import Scanner
from w2vcli.model.sif import SifWeighting
from w2vcli.model.vectors import normalize

MOST_CHARACTERS = 1 << 14  # Beyond this, reading the texts as a corpus is faster.
# A scanner stores every distinct token that it has seen. To bound the memory, a new scanner is made
# once the old one holds more tokens than this.
MOST_TOKENS_MET = 1 << 16
GAPS = re.compile(r"\r\n?|[\n\0]")
SURROGATE = re.compile("[\ud800-\udfff]")


class ShortTextEmbedder:
    """Computes the same vectors as `embed_corpus`, bit for bit. It is thread-safe."""

    def __init__(self, weighting: SifWeighting, reading: ReadingJob) -> None:
        self._weighting, self._reading = weighting, reading
        self._steps = Histories(weighting.vectors) if reading.phrases or reading.exclude else None
        self._own = threading.local()

    def embed(self, texts: Sequence[str], normalizes: bool) -> Floats | None:
        """Returns a vector for each text, scaled to length 1 with `normalizes`.

        Returns None if the caller must use `embed_corpus` instead. That happens if the input is
        empty or long, if the model has a `separator`, or if a warning or an error is due, because
        only `embed_corpus` reports those.
        """
        if not texts or self._reading.separator or sum(map(len, texts)) > MOST_CHARACTERS:
            return None
        vectors = self._weighting.vectors
        index, token_count = vectors.index, 0
        places: dict[str, int] = {}
        starts, members = [0], []
        for text in texts:
            tokens = self._tokens(text)
            words = [token if token in index else find_token(vectors, token) for token in tokens]
            unseen = vectors.unseen(words) if vectors.subwords else ()
            members += [
                places.setdefault(w, len(places)) for w in words if w in index or w in unseen
            ]
            if len(members) == starts[-1]:
                return None
            starts.append(len(members))
            token_count += len(tokens)
        is_judged = token_count >= FEWEST_JUDGED_TOKENS
        if is_judged and len(members) < (1 - UNKNOWN_WARNING) * token_count:
            return None
        lists = CSR(np.array(starts), np.array(members, np.uint32))
        means = np.zeros((len(texts), vectors.size), np.float32)
        lists.add_rows(self._weighting.rows_of(list(places)), means)
        means /= lists.lengths.astype(np.float32)[:, None]
        if not np.isfinite(means).all():
            return None
        return normalize(means) if normalizes else means

    def _tokens(self, text: str) -> list[str]:
        """Returns a text's tokens, or none if it has a lone surrogate or an overlong token."""
        if not text.isprintable() and SURROGATE.search(text := GAPS.sub(" ", text)):
            return []
        scanner = getattr(self._own, "scanner", None)
        if not scanner or scanner.table.overlong or len(scanner.table) > MOST_TOKENS_MET:
            scanner = self._own.scanner = Scanner(self._reading)
        tokens: list[str] = scanner.tokens(text)
        if scanner.table.overlong:
            return []
        return self._steps.find(tokens) if self._steps else tokens
