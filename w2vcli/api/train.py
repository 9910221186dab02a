"""Trains a model: checks the request, reads the corpus, plans, trains, and writes the result."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from w2vcli.api.objects.trained_model import TrainedModel
from w2vcli.api.request import checked_request
from w2vcli.api.shared.arguments import (
    VOCABULARY_OPTIONS,
    Paths,
    documented,
    output_path,
    output_paths,
)
from w2vcli.api.shared.monitor import Monitor
from w2vcli.api.shared.settings import given_options
from w2vcli.config import checks
from w2vcli.config.options import option, options_of
from w2vcli.config.run_options import RunOptions
from w2vcli.config.settings import Settings
from w2vcli.corpus.given import Corpus
from w2vcli.errors import SettingsError, W2VError, WrongKind
from w2vcli.formats import save
from w2vcli.formats.save import Output
from w2vcli.training.checkpoint import Checkpoint
from w2vcli.training.listener import EpochRecord
from w2vcli.training.mpi.ranks import join
from w2vcli.training.mpi.team import Team
from w2vcli.training.plan import make_plan
from w2vcli.training.run import Result, run
from w2vcli.training.text import read

ALIASES = {
    "skip_gram": option(False, "The opposite of `cbow`."),
    "iter": option(Settings.epochs, "The same as `epochs`."),
}


class NotSaved(W2VError):
    """Training finished, but an output or the checkpoint could not be written.

    Attributes:
        model: The trained model. Call `error.model.save(path)` to write it somewhere else.
    """

    def __init__(self, message: str, model: TrainedModel) -> None:
        super().__init__(message)
        self.model = model

    def __reduce__(self) -> tuple[type, tuple[str, TrainedModel]]:
        return NotSaved, (str(self), self.model)


@documented(options_of(Settings) | ALIASES | options_of(RunOptions) | VOCABULARY_OPTIONS)
def train(
    corpus: Corpus,
    output: Paths | None = None,
    *,
    format: str | None = None,
    binary: bool = False,
    threads: int | None = None,
    progress: bool = False,
    callback: Callable[[EpochRecord], object] | None = None,
    **options: Any,
) -> TrainedModel:
    """Trains a vector for each word, item or node of a corpus.

    The corpus is read only once, so it may be a generator or a pipe.

    An option that is omitted or None takes its value from `preset`. If the preset does not set it,
    the value comes from the model whose training is continued (`from_`), and otherwise the default
    applies. With `graph`, several defaults differ from those in the signature; docs/graphs.md lists
    them.

    Args:
        binary: If True, write word2vec's binary format. This is the same as `format="bin"`.
        callback: A function that is called after each epoch with a record that has the attributes
            `epoch`, `loss`, `alpha` (the learning rate), `words`, `seconds` and `validation_loss`.
            If it raises an exception, training stops and `output` is not written.

    Returns:
        The `TrainedModel`, whether or not `output` is given.

    Raises:
        SettingsError: An option is out of range, two options cannot be combined, or `callback` is
            not callable.
        NotSaved: Training finished, but a file could not be written. The error's `model` attribute
            holds the trained model.
        W2VError: An input is unreadable or malformed, no word reaches `min_count`, an output path
            is unusable, or training fails.
    """
    if callback and not callable(callback):
        raise WrongKind("`callback` must be a function that takes an epoch's record", callback)
    outputs = named_outputs(output, format, binary)
    team, threads = join(options.get("mpi"), threads)
    monitor = Monitor(not (checks.flag("progress", progress or False) and team.leads), callback)
    return train_with(monitor, team, threads, corpus, outputs, options)


def train_with(
    monitor: Monitor,
    team: Team,
    threads: int,
    corpus: Corpus,
    outputs: list[Output],
    keywords: Mapping[str, Any],
    returns_model: bool = True,
) -> TrainedModel:
    """Does the work of `train`. The command line calls this with a monitor of its own.

    Args:
        monitor: Receives the progress, and may ask the run to stop.
        team: The MPI ranks that train together, or a team of one process.
        threads: The number of threads in this process.
        corpus: The corpus, as for `train`.
        outputs: The files to write.
        keywords: The options of `train`, by name.
        returns_model: False if the caller does not query the returned model. The run may then skip
            the parts of the model that no output needs.

    Returns:
        The trained model. The errors are those of `train`.
    """
    given = given_options(keywords)
    request = checked_request(corpus, outputs, given, monitor, team, threads, returns_model)
    checkpoint = None
    if path := request.options.checkpoint:
        checkpoint = Checkpoint(os.fspath(path), given, team.size)
        request = checkpoint.resumed(request)
    log = output_path("log", request.options.log) if team.leads else None
    with monitor.watching(request, outputs, log), read(request, monitor, team) as text:
        plan = make_plan(request, text, monitor, team, checkpoint)
        result = run(plan, monitor, team)
    del plan, text
    return _written(outputs, result, team)


def named_outputs(output: Paths | None, format: str | None, binary: bool) -> list[Output]:
    """Turns the `output`, `format` and `binary` arguments of `train` into the files to write.

    Raises:
        SettingsError: A path or format is invalid, `format` or `binary` is given without `output`,
            or `binary` contradicts `format`.
    """
    paths = output_paths("output", output)
    checks.needs("format" if format else "binary", format or binary, "output", paths)
    if binary and format not in (None, "bin"):
        raise SettingsError(f"`binary` contradicts `format={format!r}`")
    return Output.all_named(paths, "bin" if binary else format)


def _written(outputs: list[Output], result: Result, team: Team) -> TrainedModel:
    """Writes the outputs, under MPI on the leading rank only, and returns the model."""
    vectors = result.model.vectors().changed(name="the model")
    trained = TrainedModel(vectors, result.summary)
    try:
        save.save_all(outputs if team.leads else [], vectors)
    except W2VError as error:
        raise NotSaved(str(error), trained) from error
    if failure := result.checkpoint_failure:
        wrote = f"; but wrote {', '.join(output.path for output in outputs)}" if outputs else ""
        raise NotSaved(f"{failure}{wrote}", trained) from failure
    return trained
