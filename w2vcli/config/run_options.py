"""The options of `train` that are not part of a model's `Settings`."""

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
    """The options for a run's vocabulary, its earlier model, its files and its MPI ranks.

    None means the default. From Python, an input such as `vocab` or `from_` may be an object
    instead of a path.
    """

    min_count: int | None = option(
        None, "Ignore words that occur fewer times than this.", 0, shown=str(MIN_COUNT)
    )
    max_vocab: int | None = option(None, "Keep only this many of the most frequent words.", 1)
    vocab: Any = option(
        None,
        "Use the words and counts of this vocabulary, such as a file from w2v build-vocab.",
        path="input",
    )
    features: Any = option(
        None,
        "A table of each item's features. Items that share features learn from each other, which "
        "improves rare items and gives vectors to cold-start items.",
        path="input",
    )
    documents: str | None = option(
        None,
        "With the preset 'texts', what counts as one document: each file ('files') or each line "
        "('lines').",
        choices=DOCUMENTS,
        shown="files for a folder or an archive of plain text; otherwise lines",
    )
    from_: Any = option(
        None,
        "Continue training from this model or these vectors. Most settings are inherited from a "
        "model. By default, new data changes the earlier vectors only in part, so that they keep "
        "what they have learned. To fine-tune them fully on the new data, give `alpha`.",
        path="input",
    )
    freeze: bool = switch(
        "In continued training, keep the earlier vectors unchanged, and train only the new words."
    )
    reproducible: bool = switch(
        "Make the run deterministic: write the same bytes with any number of threads."
    )
    update: str | None = option(
        None,
        "The arithmetic of training. 'tiles' uses 16-bit fixed-point numbers, and is usually "
        "faster. 'blocks' uses float32.",
        choices=UPDATES,
        shown="tiles, but blocks if the settings, the corpus or the CPU do not suit tiles",
    )
    validate: Any = option(
        None,
        "After each epoch, report the loss on a fixed sample of this held-out corpus.",
        path="input",
        multiple=True,
    )
    checkpoint: Any = option(
        None,
        "Save the run's progress in this file. If the file exists, resume from it.",
        path="output",
    )
    checkpoint_every: float | None = option(
        None,
        "The number of seconds between saves of the checkpoint.",
        check=checks.amount,
        shown=str(CHECKPOINT_SECONDS),
    )
    log: Any = option(
        None,
        "Write a line of JSON for each epoch to this file, with the loss and the learning rate.",
        path="output",
    )
    mpi: bool | None = option(
        None,
        "Whether the processes that mpiexec started train one model together, or each train "
        "alone. You must choose if there are several processes.",
    )
    syncs_per_epoch: int | None = option(
        None,
        "How many times in an epoch the MPI ranks merge their copies of the model. The vectors of "
        "frequent words may be merged more often.",
        1,
        limits.MOST_SYNCS,
        shown="twice the number of ranks, up to 8",
    )

    def __post_init__(self) -> None:
        check_all(self)
        checks.needs("freeze", self.freeze, "from_", self.from_ is not None)
        is_timed = self.checkpoint_every is not None
        checks.needs("checkpoint_every", is_timed, "checkpoint", self.checkpoint)
        checks.needs("syncs_per_epoch", self.syncs_per_epoch, "mpi", self.mpi)
