import dataclasses
import os
from collections.abc import Callable, Iterable

from w2vcli import checks
from w2vcli.api import arguments, corpora
from w2vcli.api import team as teams
from w2vcli.api.arguments import Unpack
from w2vcli.api.load import VectorsOrPath, fullest, vectors_from
from w2vcli.api.log import Log
from w2vcli.api.model import TrainedModel
from w2vcli.api.monitor import Display, Relay
from w2vcli.api.paths import Path, paths_among
from w2vcli.api.threads import thread_count
from w2vcli.api.vectors import WordVectors
from w2vcli.corpus.kinds import Corpus, sources_of
from w2vcli.corpus.sources import without_outputs
from w2vcli.errors import SettingsError, W2VError
from w2vcli.files.writing import is_stream
from w2vcli.formats import save
from w2vcli.formats.vocabulary import read_vocabulary
from w2vcli.model import Model
from w2vcli.settings import MIN_COUNT, TrainKeywords
from w2vcli.training import run
from w2vcli.training.job import EpochRecord, Job, Listener
from w2vcli.training.team import Team
from w2vcli.vectors import Vectors
from w2vcli.vocab import SENTENCE_MARK, Vocabulary


class NotSaved(W2VError):
    """Training finished, but a file could not be written. `model` has the result."""

    def __init__(self, message: str, model: TrainedModel) -> None:
        super().__init__(message)
        self.model = model

    def __reduce__(self) -> tuple[type, tuple[str, TrainedModel]]:
        return NotSaved, (str(self), self.model)


@arguments.listing(TrainKeywords)
def train(
    corpus: Corpus,
    output: Path | Iterable[Path] | None = None,
    *,
    format: str | None = None,
    binary: bool = False,
    min_count: int | None = None,
    max_vocab: int | None = None,
    vocab: Path | Vocabulary | None = None,
    from_: VectorsOrPath | None = None,
    freeze: bool = False,
    reproducible: bool = False,
    validate: Corpus | None = None,
    checkpoint: Path | None = None,
    checkpoint_every: float | None = None,
    log: Path | None = None,
    mpi: bool | Team = False,
    syncs_per_epoch: int | None = None,
    threads: int | None = None,
    progress: bool | Listener = False,
    callback: Callable[[EpochRecord], object] | None = None,
    **options: Unpack[TrainKeywords],
) -> TrainedModel:
    """Trains word vectors on a path, several paths, or any iterable of token lists.

    The keywords are the long options of `w2v train`, and what is left out has the same default.
    `callback` gets each `epoch` with its `loss`, `alpha`, `words`, `seconds`, `validation_loss`."""
    arguments.refuse_unknown(train, options)
    arguments.check_cut(min_count, max_vocab)
    checks.needs("freeze", freeze, "from_", from_ is not None)
    _check_checkpoint(checkpoint, checkpoint_every)
    outputs = _outputs(output, format, binary)
    if isinstance(mpi, Team):
        team, threads = mpi, thread_count(threads)
    else:
        team, threads = teams.join(mpi, syncs_per_epoch, threads)
    if reproducible and team.size > 1:
        raise SettingsError("`reproducible` is for one process, and not for several with `mpi`")
    decoding = corpora.asked(options).decoding
    if from_ is None:  # bad settings are reported before bad files
        arguments.settings_from(options, None, team.default_alpha)
    sources = sources_of(corpus, corpora.asked(options))
    validation = () if validate is None else sources_of(validate, corpora.asked(options))
    if checkpoint and os.path.exists(checkpoint):
        written = [file for output in outputs for file in output.files()]
        sources = without_outputs(sources, written + paths_among(checkpoint, log))
    for name, given in (("from_", from_), ("phrases", options.get("phrases"))):
        if team.size > 1 and any(map(is_stream, paths_among(given))):
            raise W2VError(f"{given}: several ranks cannot share a pipe; give `{name}` a file")
    if team.leads:
        inputs = paths_among(vocab, from_) + corpora.inputs([*sources, *validation], options)
        save.check(outputs, paths_among(checkpoint, log), inputs)

    earlier = None
    if from_ is not None:
        earlier = _to_go_on_from(
            fullest(vectors_from(from_, decoding.encoding, decoding.errors, whole=True))
        )
    remembered = earlier.reading if isinstance(earlier, Model) else None
    chosen = arguments.with_preset({**options, "min_count": min_count}, earlier)
    job = Job(
        sources,
        arguments.settings_from(options, earlier, team.default_alpha),
        corpora.reading_from(options, remembered, sources),
        threads,
        int(chosen.get("min_count", MIN_COUNT)),
        None if max_vocab is None else int(max_vocab),
        earlier=earlier,
        freeze=checks.flag("freeze", freeze),
        checkpoint=None if checkpoint is None else os.fspath(checkpoint),
        checkpoint_every=Job.checkpoint_every if checkpoint_every is None else checkpoint_every,
        reproducible=checks.flag("reproducible", reproducible),
        chooses_sharing="noise_sharing" not in chosen and not isinstance(earlier, Model),
        validation=validation,
    )
    if vocab is not None and team.leads:  # who alone chooses the words, so a pipe will do
        if not isinstance(vocab, Vocabulary):
            vocab = read_vocabulary(os.fspath(vocab), decoding)
        job.vocabulary = vocab.cut(min_count or 0, max_vocab)

    display = Display(
        job.settings.epochs, quiet=isinstance(progress, Listener) or not (progress and team.leads)
    )
    own_log = Log(os.fspath(log) if log and team.leads else None)
    listener = progress if isinstance(progress, Listener) else display
    listener.on_settings(job.settings)
    preset = "items" if job.reading.group_by or job.reading.separator else "small"
    has_chosen = earlier is not None or chosen.keys() & {"preset", "epochs"}
    relay = Relay(listener, outputs, own_log, callback, None if has_chosen else preset)
    try:
        result = run.train(job, relay, team)
    finally:
        display.status.clear()
        own_log.close()
    summary = result.summary() | {"threads": threads} | team.summary()
    model = TrainedModel(result.model, "the model", summary)
    if team.leads:
        _save(outputs, model, result.checkpoint_failure)
    return model


def _check_checkpoint(path: Path | None, every: float | None) -> None:
    checks.needs("checkpoint_every", every is not None, "checkpoint", path)
    checks.amount("checkpoint_every", every or 0)
    if path and is_stream(os.fspath(path)):
        raise SettingsError("`checkpoint` must be a file that can be read back")


def _outputs(
    output: Path | Iterable[Path] | None, format: str | None, binary: bool
) -> list[save.Output]:
    paths = [output] if isinstance(output, str | os.PathLike) else list(output or [])
    checks.needs("format" if format else "binary", format or binary, "output", paths)
    if binary and format not in (None, "bin"):
        raise SettingsError(f"`binary` contradicts `format={format!r}`")
    return save.Output.all_named([os.fspath(path) for path in paths], "bin" if binary else format)


def _to_go_on_from(earlier: WordVectors) -> Model | Vectors:
    if isinstance(earlier, TrainedModel):
        return dataclasses.replace(earlier._model, checkpoint=None)
    vectors = earlier._vectors
    if vectors.words[0] == SENTENCE_MARK:  # where the original puts it; this needs no copy
        return vectors.take(slice(1, None))
    if SENTENCE_MARK in vectors.words:
        return vectors.of_words([word for word in vectors.words if word != SENTENCE_MARK])
    return vectors


def _save(outputs: list[save.Output], model: TrainedModel, unsaved: W2VError | None) -> None:
    """`unsaved` is why the checkpoint is missing, if it is."""
    try:
        save.save_all(outputs, model._model)
    except W2VError as error:
        raise NotSaved(str(error), model) from error
    if unsaved:
        written = f"; but wrote {', '.join(output.path for output in outputs)}" * bool(outputs)
        raise NotSaved(f"{unsaved}{written}", model) from unsaved
