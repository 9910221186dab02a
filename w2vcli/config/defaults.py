"""The choices and defaults of the commands other than `train`."""

MATRICES = ("in", "out", "sum")
SERVING_MATRICES = ("history", "next")  # Their inner product ranks as `predict` does.
DTYPES = ("float32", "float16", "int8")
HISTORY_DECAY = 0.4
TRAINED_DECAY = 0.6  # `next_epochs` trains histories with this, and the model stores it.
ANALOGY_METHODS = ("add", "mul")
PLOT_FORMATS = ("png", "svg", "pdf")
ANALOGY_LIMIT = 30_000
PARAPHRASE_LIMIT = 10_000
PHRASE_THRESHOLD = 100
