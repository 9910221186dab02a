"""The `w2v` command. Subcommands import NumPy only when they run, so `--help` is quick."""

import sys

import click

from w2vcli import __version__
from w2vcli.cli import exits
from w2vcli.cli.catalog import COMMANDS, JOBS, load_command


class Commands(click.Group):
    """A Click group that imports each subcommand only when it is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load_command(cmd_name) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Lists the subcommands in `--help`, under the headings of `JOBS`."""
        width = max(map(len, COMMANDS))
        for job, names in JOBS.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(job):
                formatter.write_dl(
                    [(name.ljust(width), c.get_short_help_str(99)) for name, c in commands if c]
                )

    def invoke(self, ctx: click.Context) -> object:
        """Runs the subcommand. A closed stdout, as in `w2v ... | head`, counts as success."""
        try:
            status = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:  # Click would report a closed pipe as a failure.
            exits.drop_output()
            return 0
        return status


def print_version(context: click.Context, _: click.Parameter, asked: bool) -> None:
    """Handles --version: prints the version and the kernel chosen for this CPU, and exits."""
    if asked and not context.resilient_parsing:
        from w2vcli._native.train import kernel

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
    help="Show the version and the SIMD kernel in use.",
)
def w2v() -> None:
    """Train word2vec vectors on text, event logs or graphs, and query them.

    Run 'w2v COMMAND --help' for a command's options and examples.
    """


def program() -> object:
    """Runs `w2v`. Errors are left to `exits.run`, which prints them and sets the exit status."""
    return w2v.main(prog_name="w2v", standalone_mode=False)
