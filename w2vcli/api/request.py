"""Validates the arguments of `train`, and turns them into a `Request`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from w2vcli.api.load import vectors_of
from w2vcli.api.shared.arguments import output_path, paths_among
from w2vcli.api.shared.corpus_options import FOR_TABLES, CorpusOptions
from w2vcli.api.shared.settings import picked, preset_reading, with_defaults, with_preset
from w2vcli.config.reading import Decoding
from w2vcli.config.reading_job import ReadingJob
from w2vcli.config.run_options import RunOptions
from w2vcli.config.settings import Settings
from w2vcli.corpus.given import Corpus, sources_of
from w2vcli.corpus.sources.column import Column
from w2vcli.corpus.sources.files import AnySource, shareable_path, without_outputs
from w2vcli.corpus.sources.in_memory import Sentences
from w2vcli.errors import SettingsError, W2VError, WrongKind
from w2vcli.files.outputs import is_stream
from w2vcli.formats import save
from w2vcli.formats.save import Output
from w2vcli.formats.vocabulary import read_vocabulary
from w2vcli.model.vocabulary import Vocabulary
from w2vcli.training.listener import Listener
from w2vcli.training.mpi.team import Team
from w2vcli.training.request import Request
from w2vcli.training.start import Start, start_from
from w2vcli.training.tiles_or_blocks import check_update


def checked_request(
    corpus: Corpus,
    outputs: list[Output],
    given: dict[str, Any],
    listener: Listener,
    team: Team,
    threads: int,
    returns_model: bool,
) -> Request:
    """Validates the options and then the files, and loads the earlier model of `from_`, if any.

    Args:
        corpus: The corpus, as for `train`.
        outputs: The files to write.
        given: The options that the user gave, from `given_options`.
        listener: Is told of the corpus options that are chosen automatically.
        team: The MPI ranks that train together, or a team of one process.
        threads: The number of threads in this process.
        returns_model: Whether to keep the whole model for the caller, even if no output file needs
            it.

    Raises:
        SettingsError: An option is invalid, or two options cannot be combined.
        W2VError: An input is missing or malformed, an output path is unusable, or the settings do
            not suit the earlier model.
    """
    options: RunOptions = picked(RunOptions, given)
    own_files = paths_among(*(output_path(name, given.get(name)) for name in ("checkpoint", "log")))
    if options.checkpoint and is_stream(own_files[0]):
        raise SettingsError("`checkpoint` must be a regular file, so that a run can read it back")
    if options.reproducible and team.size > 1:
        raise SettingsError(
            "`reproducible` works in one process only, not with several `mpi` ranks"
        )
    start = Start()
    if options.from_ is None:  # Bad settings are reported before bad files.
        picked(Settings, with_defaults(with_preset(given, start), start, team))

    # With `features`, the options for tables, such as `header`, apply to the table of features. The
    # corpus need not be a table at all.
    of_features = (
        {} if options.features is None else {k: given[k] for k in FOR_TABLES if k in given}
    )
    corpus_options = CorpusOptions(given | dict.fromkeys(of_features), listener.tell)
    sources = corpus_options.sources(corpus)
    validation = () if options.validate is None else corpus_options.sources(options.validate)
    features = () if options.features is None else _table(options.features, team)
    if options.checkpoint and os.path.exists(options.checkpoint):
        written = [file for output in outputs for file in output.files()]
        sources = without_outputs(sources, written + own_files)
    for name in ("from_", "phrases", "exclude"):
        if team.size > 1 and any(map(is_stream, paths_among(given.get(name)))):
            raise W2VError(
                f"{given[name]}: several ranks cannot share a pipe; give `{name}` a file"
            )
    if team.leads:
        inputs = corpus_options.input_files([*sources, *validation, *features])
        save.check(outputs, own_files, paths_among(options.vocab, options.from_) + inputs)

    if options.from_ is not None:
        start = start_from(
            vectors_of(options.from_, corpus_options.decoding, whole=True), options.freeze
        )
    chosen = with_preset(given, start)
    values = with_defaults(chosen, start, team)
    settings: Settings = picked(Settings, values)
    start.check(settings)
    if options.documents and not settings.traits.compares_texts:
        raise SettingsError("`documents` needs `preset='texts'` or `objective='contrastive'`")
    if features:
        _check_features(settings)
    # Only the leading MPI rank reads `vocab`, so that file may be a pipe.
    vocabulary = _vocabulary(options, corpus_options.decoding.for_own_files) if team.leads else None
    known = {*start.words, *(vocabulary.words if vocabulary else ())}
    if not settings.graph:
        usual = start.reading if start.words else preset_reading(chosen, given)
        has_documents = settings.traits.compares_texts
        by_file = has_documents and corpus_options.reads_by_file(usual, sources, options.documents)
        reading = corpus_options.reading(
            usual, sources, known, hold_out_last=settings.hold_out_last, by_file=by_file
        )
    elif validation:
        raise SettingsError("`validate` cannot be combined with `graph`")
    else:
        reading = corpus_options.edge_reading(start.reading, known)
    features_reading = ReadingJob(reading.decoding, **of_features)
    if features_reading.skip_bad_rows:
        reading = replace(reading, skip_bad_rows=True)
    for output in outputs:
        output.check_reading(reading)
    writes_model = any(output.traits.uses_model for output in outputs)
    request = Request(
        sources,
        settings,
        reading,
        threads,
        options=replace(options, min_count=values.get("min_count")),
        start=start,
        chosen=frozenset(chosen),
        given=frozenset(given),
        adapts=_asks_for_fine_tuning(given, start),
        remembered=frozenset(start.inherited().keys() - chosen.keys()),
        vocabulary=vocabulary,
        validation=validation,
        features=features,
        features_reading=features_reading,
        needs_outputs=returns_model or writes_model or settings.matrix != "in",
        needs_ngrams=writes_model,
    )
    check_update(request)
    return request


def _asks_for_fine_tuning(given: dict[str, Any], start: Start) -> bool:
    """Returns whether the options ask to fine-tune the earlier vectors on this corpus.

    In ordinary continued training on new data, the earlier vectors keep only a part of their
    change. In fine-tuning they keep all of it (see `Plan.follows_corpus`). The user asks for
    fine-tuning by choosing how fast to learn: with `alpha`, with `optimizer='sgd'`, or with a new
    preset other than 'texts'. The earlier model's own preset does not count, because a nightly job
    often repeats the preset of its first run.
    """
    has_other_preset = given.get("preset", start.preset) not in (start.preset, "texts")
    return has_other_preset or "alpha" in given or given.get("optimizer") == "sgd"


def _table(given: Any, team: Team) -> Sequence[AnySource]:
    sources = sources_of(given, {})
    if isinstance(sources[0], Sentences | Column):
        raise WrongKind("`features` must be a table, or the path of a table", given)
    for source in sources if team.size > 1 else ():
        shareable_path(source)
    return sources


def _check_features(settings: Settings) -> None:
    for name in ("subwords", "tie", "unit_input"):
        if getattr(settings, name):
            fix = "; add `subwords=0`" if name == "subwords" else ""
            raise SettingsError(f"`features` cannot be combined with `{name}`{fix}")
    if settings.objective != "negative":
        raise SettingsError("`features` needs `objective='negative'`")


def _vocabulary(options: RunOptions, decoding: Decoding) -> Vocabulary | None:
    if (given := options.vocab) is None:
        return None
    is_read = isinstance(given, Vocabulary)
    vocabulary = given if is_read else read_vocabulary(os.fspath(given), decoding)
    return vocabulary.cut(options.min_count or 0, options.max_vocab)
