"""Collects the facts that `info` reports about a model or vectors."""

from typing import Any

from w2vcli.config import presets
from w2vcli.formats.model_parts import VERSION
from w2vcli.model.vectors import SmallVectors, Vectors, nonfinite_rows

EXAMPLES = 5


def describe(vectors: Vectors) -> dict[str, Any]:
    """Returns the facts by name. Which facts are present depends on the kind of file."""
    flaws = {
        "zero_rows": vectors.untrained.tolist(),
        "duplicate_rows": vectors.duplicate_rows(),
        "nonfinite_rows": nonfinite_rows(vectors.matrix).tolist(),
    }
    facts: dict[str, Any] = {
        "format": vectors.format,
        "vocab_size": len(vectors),
        "size": vectors.size,
        **{flaw: len(rows) for flaw, rows in flaws.items()},
        "examples": {
            flaw: [vectors.words[row] for row in rows[:EXAMPLES]] for flaw, rows in flaws.items()
        },
    }
    version = vectors.format_version or VERSION  # A model in memory has no file yet.
    if vectors.subwords and not vectors.model:
        facts |= {"subwords": vectors.subwords.ngrams.lengths}
        facts |= {"buckets": vectors.subwords.ngrams.buckets}
    if isinstance(vectors, SmallVectors):
        facts |= {"format_version": version, "dtype": vectors.dtype}
        facts |= {"ngram_rows": len(vectors.subwords.table[0])} if vectors.subwords else {}
        facts["settings"] = vectors.reading.described()
    if model := vectors.model:
        facts |= {
            "format_version": version,
            "tokens": int(model.vocabulary.counts.sum()),
            "loss": model.losses,
            "update": model.update,
            "min_count": model.min_count,
            "checkpoint": model.checkpoint and {"epochs_done": len(model.losses)},
            "settings": model.settings.described() | model.reading.described(),
        }
        if preset := presets.BY_NAME.get(model.settings.preset or ""):
            facts["preset_sets"] = preset.flags()
        notes = {"decay": model.decay, "edges": model.edges, "sides": model.sides}
        facts |= {name: value for name, value in notes.items() if value is not None}
        if model.settings.traits.normalizer or model.normalizer:
            facts["normalizer"] = model.normalizer
    return facts
