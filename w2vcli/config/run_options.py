"""The options of `train` that are not settings of the model: its words, its start and its files."""

from dataclasses import dataclass
from typing import Any

from w2vcli.config import checks, limits
from w2vcli.config.options import check_all, option, switch
from w2vcli.config.reading import DOCUMENTS

MIN_COUNT = 5
UPDATES = ("tiles", "blocks")
CHECKPOINT_SECONDS = 600


@dataclass(frozen=True)
class RunOptions:
    """None stands for a default. From Python, an input may also be an object."""

    min_count: int | None = option(None, "Ignore rarer words.", 0, shown=str(MIN_COUNT))
    max_vocab: int | None = option(None, "Keep only this many of the most frequent words.", 1)
    vocab: Any = option(None, "Use this vocabulary's words and counts.", path="input")
    features: Any = option(
        None,
        "A table of each token's features, by which tokens learn from each other.",
        path="input",
    )
    documents: str | None = option(
        None,
        "For --preset texts, whether a document is each file or each line.",
        choices=DOCUMENTS,
        shown="files, for a folder or an archive of plain text",
    )
    from_: Any = option(None, "Go on training this model or these vectors.", path="input")
    freeze: bool = switch("Keep the vectors of --from as they are.")
    reproducible: bool = switch("Write the same bytes on any number of threads.")
    update: str | None = option(
        None,
        "Train on tiles of 16-bit rows, which is faster, or on blocks of float32 rows.",
        choices=UPDATES,
        shown="tiles, where they are as accurate",
    )
    validate: Any = option(
        None, "Report the loss on this corpus after each epoch.", path="input", multiple=True
    )
    checkpoint: Any = option(None, "Save progress here; resume if it exists.", path="output")
    checkpoint_every: float | None = option(
        None, "Seconds between saves.", check=checks.amount, shown=str(CHECKPOINT_SECONDS)
    )
    log: Any = option(None, "Write a JSON line for each epoch here.", path="output")
    mpi: bool | None = option(
        None, "Train together with the other processes that mpiexec started, or alone all the same."
    )
    syncs_per_epoch: int | None = option(
        None, "How often MPI ranks merge all rows.", 1, limits.MOST_SYNCS, shown="2 a rank, up to 8"
    )

    def __post_init__(self) -> None:
        check_all(self)
        checks.needs("freeze", self.freeze, "from_", self.from_ is not None)
        is_timed = self.checkpoint_every is not None
        checks.needs("checkpoint_every", is_timed, "checkpoint", self.checkpoint)
        checks.needs("syncs_per_epoch", self.syncs_per_epoch, "mpi", self.mpi)
