import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import print_table, to_json
from w2vcli.cli.subcommand import subcommand
from w2vcli.errors import W2VError


@subcommand("w2v info model.w2v")
@click.argument("path", metavar="FILE", type=options.INPUT)
@options.decoding
def command(path: str, threads: int, as_json: bool, progress: bool, **decoding: str) -> None:
    """Describe a model or vector file, and check its vectors.

    Prints the format, the sizes, any training settings, and the numbers of zero, duplicate and
    non-finite rows. Exits with status 1 if a row holds NaN or infinity.
    """
    options.blas_threads(1)
    facts = w2vcli.info(path, **decoding)
    if as_json:
        print(to_json(facts))
    else:
        examples = facts.pop("examples")
        rows = []
        for name, value in (facts | facts.pop("settings", {})).items():
            if name == "loss":
                value = " ".join(f"{loss:.4f}" for loss in value) or "no finished epoch"
            elif name == "checkpoint":
                value = "no" if value is None else f"yes, {value['epochs_done']} epochs done"
            elif examples.get(name):
                value = f"{value}, such as {', '.join(examples[name])}"
            if name != "settings":
                rows.append((name.replace("_", " "), value))
        print_table(rows, "<<")
    if facts["nonfinite_rows"]:
        raise W2VError(f"{path}: {facts['nonfinite_rows']} row(s) hold NaN or infinity")
