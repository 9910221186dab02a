import datetime
import textwrap
from typing import Any

from w2vcli.cli import options
from w2vcli.cli.display import to_json
from w2vcli.cli.subcommand import given, subcommand
from w2vcli.config import presets, settings
from w2vcli.config.options import options_of
from w2vcli.config.reading import OPTIONS, Reading
from w2vcli.config.run_options import RunOptions

BASICS, LAYOUT = options_of(settings.Basics), options_of(Reading, "layout")
# The headings of `--help`. An option that is in several lists appears only under the first heading.
SECTIONS = {
    "As in the original word2vec": ["output", *BASICS, "min_count", "vocab", "binary", "threads"],
    "Presets and vector quality": [
        "preset",
        "optimizer",
        *options_of(settings.WordRows),
        "max_vocab",
    ],
    "Output": ["format", "as_json", "quiet", "log", "validate", "help"],
    "Tables and event logs": [
        *LAYOUT,
        "header",
        "skip_bad_rows",
        "before",
        "features",
        *options_of(settings.Recipe),
    ],
    "Reading text": [*OPTIONS, "documents", "encoding", "errors"],
    "Graphs": list(options_of(settings.Walks)),
    "Continued training, checkpoints and MPI": [
        name for name in options_of(RunOptions) if name != "update"
    ],
    "Context windows and negative sampling": list(options_of(settings.Pairs)),
    "Experimental variants": [*options_of(settings.Variants), "update"],
}


def _presets_help() -> str:
    def wrapped(preset: presets.Preset) -> str:
        return textwrap.indent(textwrap.fill(preset.flags(), 67, break_on_hyphens=False), " " * 9)

    lines = (f"  {name:7}{one.purpose}:\n{wrapped(one)}" for name, one in presets.BY_NAME.items())
    graph = f"\b\nDefaults with --graph:\n  {presets.GRAPH_DEFAULTS.flags()}\n\n"
    return "\n".join(["\b", "Presets:", *lines, "\n"]) + graph


@subcommand(
    "w2v train corpus.txt -o vectors.bin",
    "w2v train books/ --lowercase --skip-gram -o model.w2v -o vectors.bin",
    "w2v train events.csv --field item --group-by user --order-by time --preset items -o items.w2v",
    "w2v train edges.csv --graph -o nodes.w2v",
    epilog=_presets_help(),
)
@options.corpus
@options.outputs
@options.output_format
@options.switch("--binary", "The same as --format bin.")
@options.declared(settings.Settings, RunOptions)
@options.vocabulary_options
def command(corpus: tuple[str, ...], as_json: bool, progress: bool, **keywords: Any) -> None:
    """Train word vectors on a corpus.

    CORPUS is one or more files, folders, archives or pipes, or - for standard input. Files may be
    compressed. Each line is a sentence. With --field, each record of a table is a sentence. With
    --graph, each line or record is an edge.

    The extension of each output decides its format. A .bin, .txt, .npy or .parquet file holds only
    the vectors. A .w2v file holds the whole model, which commands such as predict and evaluate
    need.
    """
    options.blas_threads(1)

    from w2vcli.api.train import named_outputs, train_with
    from w2vcli.cli.ranks import join_team
    from w2vcli.cli.reporter import Reporter

    paths, threads = keywords.pop("output"), keywords.pop("threads")
    team, threads = join_team(keywords.get("mpi"), threads if given("threads") else None)
    outputs = named_outputs(paths, keywords.pop("format"), keywords.pop("binary"))
    if "validate" in keywords:
        keywords["validate"] = options.files(keywords["validate"])
    if "features" in keywords:
        keywords["features"] = options.files([keywords["features"]])
    reporter = Reporter(quiet=not (progress and team.leads))
    with reporter.interruptible():
        sources = options.files(corpus)
        summary = train_with(
            reporter, team, threads, sources, outputs, keywords, returns_model=False
        ).summary
    time, speed = datetime.timedelta(seconds=round(summary["seconds"])), summary["words_per_second"]
    if summary["seconds"]:
        outcome = (
            f"trained in {time}, {speed / 1e6:.1f}M {reporter.speed_unit}, "
            f"{summary['kernel']} kernel, {summary['update']}"
        )
    else:  # The time is exactly 0 only if no round of training ran.
        outcome = "nothing was left to train"
    reporter.status.line(f"wrote {', '.join(paths)}: {outcome}")
    if as_json and team.leads:
        print(to_json(summary))


command.sections = SECTIONS
