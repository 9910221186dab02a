"""Trains a model: checks the request, builds the job, runs it, and saves the result."""

import dataclasses
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from w2vcli.api.load import VectorsOrPath, contents_of, with_model
from w2vcli.api.monitor import Monitor
from w2vcli.api.objects.trained_model import TrainedModel
from w2vcli.api.shared.arguments import (
    Path,
    Paths,
    Unpack,
    check_cut,
    output_path,
    output_paths,
    paths_among,
    refuse_unknown,
    with_keywords,
)
from w2vcli.api.shared.corpus_options import CorpusOptions
from w2vcli.api.train_settings import settings_from, with_preset
from w2vcli.config import checks, presets
from w2vcli.config.settings import MIN_COUNT, UPDATES, TrainKeywords
from w2vcli.corpus.given import Corpus
from w2vcli.corpus.sources.files import AnySource, without_outputs
from w2vcli.errors import SettingsError, W2VError
from w2vcli.files.outputs import is_stream
from w2vcli.formats import save
from w2vcli.formats.vocabulary import read_vocabulary
from w2vcli.model.model import Model
from w2vcli.model.vectors import Vectors
from w2vcli.model.vocabulary import SENTENCE_MARK, Vocabulary
from w2vcli.training import run
from w2vcli.training.checkpoint import is_released_checkpoint, preset_of_checkpoint
from w2vcli.training.job import EpochRecord, Job, Result
from w2vcli.training.mpi.ranks import join
from w2vcli.training.mpi.team import Team


class NotSaved(W2VError):
    """Training finished, but a file could not be written. `model` has the result."""

    def __init__(self, message: str, model: TrainedModel) -> None:
        super().__init__(message)
        self.model = model

    def __reduce__(self) -> tuple[type, tuple[str, TrainedModel]]:
        return NotSaved, (str(self), self.model)


@dataclasses.dataclass(kw_only=True)
class Request:
    """What a caller asks of a run. `train` explains the fields."""

    corpus: Corpus
    outputs: list[save.Output]
    min_count: int | None
    max_vocab: int | None
    vocab: Path | Vocabulary | None
    from_: VectorsOrPath | None
    freeze: bool
    reproducible: bool
    update: str | None
    validate: Corpus | None
    checkpoint: Path | None
    checkpoint_every: float | None
    log: Path | None
    options: Mapping[str, Any]  # These are the settings and the corpus options.
    uses_result: bool = True  # If not, only the outputs have to be right.


@with_keywords(TrainKeywords)
def train(
    corpus: Corpus,
    output: Paths | None = None,
    *,
    format: str | None = None,
    binary: bool = False,
    min_count: int | None = None,
    max_vocab: int | None = None,
    vocab: Path | Vocabulary | None = None,
    from_: VectorsOrPath | None = None,
    freeze: bool = False,
    reproducible: bool = False,
    update: str | None = None,
    validate: Corpus | None = None,
    checkpoint: Path | None = None,
    checkpoint_every: float | None = None,
    log: Path | None = None,
    mpi: bool | None = None,
    syncs_per_epoch: int | None = None,
    threads: int | None = None,
    progress: bool = False,
    callback: Callable[[EpochRecord], object] | None = None,
    **options: Unpack[TrainKeywords],
) -> TrainedModel:
    """Trains word vectors on files, tables, a column of texts, or lists of tokens.

    The keywords are the long options of `w2v train`, with the same defaults. After each epoch,
    `callback` gets a record with `epoch`, `loss`, `alpha`, `words`, `seconds` and
    `validation_loss`.
    """
    refuse_unknown(train, options)
    request = Request(
        corpus=corpus,
        outputs=named_outputs(output, format, binary),
        min_count=min_count,
        max_vocab=max_vocab,
        vocab=vocab,
        from_=from_,
        freeze=freeze,
        reproducible=reproducible,
        update=update,
        validate=validate,
        checkpoint=output_path("checkpoint", checkpoint),
        checkpoint_every=checkpoint_every,
        log=(log_path := output_path("log", log)),
        options=options,
    )
    team, threads = join(mpi, syncs_per_epoch, threads)
    is_shown = checks.flag("progress", progress or False)
    monitor = Monitor(
        quiet=not (is_shown and team.leads),
        log=log_path if team.leads else None,
        callback=callback,
    )
    return run_request(request, team, threads, monitor)


def run_request(request: Request, team: Team, threads: int, monitor: Monitor) -> TrainedModel:
    """Carries out a request. The command line calls this with a monitor that hears signals."""
    _check_values(request, team)
    options = CorpusOptions(request.options, monitor.on_advice)
    sources, validation = _find_sources(request, options)
    _check_files(request, team, options.input_files([*sources, *validation]))
    job = _build_job(request, options, sources, validation, team, threads)
    with monitor.watching(request.outputs, _preset_to_suggest(request, job)):
        result = run.train(job, monitor, team)
    summary = result.summary() | {"threads": threads} | team.summary()
    trained = TrainedModel(result.model, "the model", summary)
    if team.leads:
        _save(request.outputs, result, trained)
    return trained


def named_outputs(output: Paths | None, format: str | None, binary: bool) -> list[save.Output]:
    paths = output_paths("output", output)
    checks.needs("format" if format else "binary", format or binary, "output", paths)
    if binary and format not in (None, "bin"):
        raise SettingsError(f"`binary` contradicts `format={format!r}`")
    return save.Output.all_named(paths, "bin" if binary else format)


def _check_values(request: Request, team: Team) -> None:
    """Makes the checks that need no file, so that bad settings are reported before bad files."""
    check_cut(request.min_count, request.max_vocab)
    checks.needs("freeze", request.freeze, "from_", request.from_ is not None)
    every = request.checkpoint_every
    checks.needs("checkpoint_every", every is not None, "checkpoint", request.checkpoint)
    checks.amount("checkpoint_every", every or 0)
    if request.update is not None:
        checks.choice("update", request.update, UPDATES)
    if request.checkpoint and is_stream(os.fspath(request.checkpoint)):
        raise SettingsError("`checkpoint` must be a file that can be read back")
    if request.reproducible and team.size > 1:
        raise SettingsError(
            "`reproducible` works in one process only, not with several `mpi` ranks"
        )
    if request.from_ is None:
        settings_from(request.options, None, team.default_alpha)


def _find_sources(
    request: Request, options: CorpusOptions
) -> tuple[Sequence[AnySource], Sequence[AnySource]]:
    """Returns the sources of the corpus, and those of the validation text."""
    sources = options.sources(request.corpus)
    validation = () if request.validate is None else options.sources(request.validate)
    if request.checkpoint and os.path.exists(request.checkpoint):
        written = [file for output in request.outputs for file in output.files()]
        sources = without_outputs(sources, written + paths_among(request.checkpoint, request.log))
    return sources, validation


def _check_files(request: Request, team: Team, corpus_files: list[str]) -> None:
    for name, given in (("from_", request.from_), ("phrases", request.options.get("phrases"))):
        if team.size > 1 and any(map(is_stream, paths_among(given))):
            raise W2VError(f"{given}: several ranks cannot share a pipe; give `{name}` a file")
    if team.leads:
        inputs = paths_among(request.vocab, request.from_) + corpus_files
        save.check(request.outputs, paths_among(request.checkpoint, request.log), inputs)


def _build_job(
    request: Request,
    options: CorpusOptions,
    sources: Sequence[AnySource],
    validation: Sequence[AnySource],
    team: Team,
    threads: int,
) -> Job:
    earlier = _load_earlier(request.from_, options)
    old_preset = preset_of_checkpoint(request.options.get("preset"), request.checkpoint)
    given = {**request.options, "freeze": request.freeze, "min_count": request.min_count}
    if isinstance(earlier, Model) and earlier.settings.ends:
        given["is_table"] = options.table_kind(sources, earlier.settings.ends.split(",")[0])
    settings = settings_from(given, earlier, team.default_alpha, old_preset)
    remembered = None if earlier is None else earlier.reading
    chosen = with_preset(given, earlier, old_preset)
    every = request.checkpoint_every
    min_count = MIN_COUNT
    if isinstance(earlier, Model) and not is_released_checkpoint(request.checkpoint):
        min_count = earlier.min_count
    # Only the leader chooses the words, so the vocabulary may come from a pipe.
    vocabulary = _load_vocabulary(request, options) if team.leads else None
    known = {word for words in (earlier, vocabulary) if words is not None for word in words.words}
    if settings.graph:
        if validation:
            raise SettingsError("`validate` cannot be combined with `graph`")
        reading = options.edge_reading(remembered, bool(settings.ends), known)
        min_count = presets.GRAPH_DEFAULTS.options["min_count"]
    else:
        reading = options.reading(remembered, sources, known, hold_out_last=settings.hold_out_last)
    return Job(
        sources=sources,
        settings=settings,
        reading=reading,
        threads=threads,
        min_count=int(chosen.get("min_count", min_count)),
        max_vocab=None if request.max_vocab is None else int(request.max_vocab),
        vocabulary=vocabulary,
        earlier=earlier,
        freeze=checks.flag("freeze", request.freeze),
        checkpoint=None if request.checkpoint is None else os.fspath(request.checkpoint),
        checkpoint_every=Job.checkpoint_every if every is None else every,
        reproducible=checks.flag("reproducible", request.reproducible),
        chooses_sharing="noise_sharing" not in chosen and not isinstance(earlier, Model),
        chooses_sample="sample" not in chosen and earlier is None,
        inherits_sharing="noise_sharing" not in chosen and isinstance(earlier, Model),
        validation=validation,
        update=request.update,
        inputs_only=settings.matrix == "in" and not (request.uses_result or _writes_model(request)),
        writes_subwords=_writes_model(request),
    )


def _writes_model(request: Request) -> bool:
    formats = [output.traits for output in request.outputs]
    return any(kind.whole_model or kind.with_model for kind in formats)


def _load_earlier(source: VectorsOrPath | None, options: CorpusOptions) -> Model | Vectors | None:
    """Returns what the run goes on from. Plain vectors lose their row for </s>."""
    if source is None:
        return None
    loaded = with_model(contents_of(source, options.decoding, whole=True))
    if loaded.model:
        return dataclasses.replace(loaded.model, checkpoint=None)
    vectors = loaded.vectors
    if vectors.words[0] == SENTENCE_MARK:  # The original puts it first, and a slice needs no copy.
        return vectors.take(slice(1, None))
    if SENTENCE_MARK in vectors.words:
        return vectors.of_words([word for word in vectors.words if word != SENTENCE_MARK])
    return vectors


def _load_vocabulary(request: Request, options: CorpusOptions) -> Vocabulary | None:
    vocabulary = request.vocab
    if vocabulary is None:
        return None
    if not isinstance(vocabulary, Vocabulary):
        vocabulary = read_vocabulary(os.fspath(vocabulary), options.decoding)
    return vocabulary.cut(request.min_count or 0, request.max_vocab)


def _preset_to_suggest(request: Request, job: Job) -> str | None:
    """Returns the preset that suits a small corpus, unless the caller has made a choice."""
    has_chosen = with_preset(request.options).keys() & {"preset", "epochs", "graph"}
    if job.earlier is not None or has_chosen:
        return None
    return "items" if job.reading.group_by or job.reading.separator else "small"


def _save(outputs: list[save.Output], result: Result, trained: TrainedModel) -> None:
    try:
        save.save_all(outputs, result.model)
    except W2VError as error:
        raise NotSaved(str(error), trained) from error
    if failure := result.checkpoint_failure:
        message = str(failure)
        if outputs:
            message += f"; but wrote {', '.join(output.path for output in outputs)}"
        raise NotSaved(message, trained) from failure
