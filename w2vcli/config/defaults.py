"""The choices and defaults of the commands other than `train`."""

MATRICES = ("in", "out", "sum")
# The matrices that `export` writes for a vector database. The database indexes the "next" vectors.
# A query that is built from "history" vectors then ranks items by inner product as `predict` does.
SERVING_MATRICES = ("history", "next")
DTYPES = ("float32", "float16", "int8")
HISTORY_DECAY = 0.4  # The weight of a history's item relative to the next, more recent item.
TRAINED_DECAY = 0.6  # The decay that `next_epochs` trains with. The model stores it for `predict`.
ANALOGY_METHODS = ("add", "mul")
PLOT_FORMATS = ("png", "svg", "pdf")
ANALOGY_LIMIT = 30_000
PARAPHRASE_LIMIT = 10_000
PHRASE_THRESHOLD = 100
