"""The `w2v` command. Subcommands import NumPy only when they run, so `--help` is quick."""

import importlib
import sys
from typing import NoReturn

import click

from w2vcli import __version__
from w2vcli.cli import exits

JOBS = {
    "Prepare and train": ("build-vocab", "phrases", "train"),
    "Ask about words": ("neighbors", "analogy", "similarity", "cluster", "plot"),
    "Recommend items": ("predict", "evaluate"),
    "Work with texts and corpora": ("embed", "compare"),
    "See what a model has learned": ("info", "diagnose", "paraphrase"),
    "Take vectors elsewhere": ("export",),
}
COMMANDS = tuple(name for names in JOBS.values() for name in names)


class Commands(click.Group):
    """Each subcommand is `command` in the module of its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"w2vcli.cli.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for job, names in JOBS.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(job):
                formatter.write_dl(
                    [(name.ljust(width), c.get_short_help_str(99)) for name, c in commands if c]
                )

    def invoke(self, ctx: click.Context) -> object:
        try:
            status = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:  # Click would make it a failure
            exits.drop_output()
            return 0
        return status


def print_version(context: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked and not context.resilient_parsing:
        from w2vcli._native import kernel

        click.echo(f"w2v {__version__} (kernel: {kernel.chosen().name})")
        context.exit()


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
    epilog="Example: w2v train corpus.txt -o vectors.bin && w2v neighbors vectors.bin paris",
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=print_version,
    help="Show the version and the kernel in use.",
)
def w2v() -> None:
    """Train word2vec vectors, and put them to use. COMMAND --help tells more."""


def main() -> NoReturn:
    exits.run(lambda: w2v.main(prog_name="w2v", standalone_mode=False))
