"""The argument checks, common options and help layout that all subcommands share."""

import copy
import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import click

from w2vcli.cli import options
from w2vcli.cli.display import to_json

# A command that only writes files returns a summary, which is printed if --json is given.
Summary = dict[str, Any]
STDOUT_PATHS = ("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")


class Subcommand(click.Command):
    """A Click command that checks its arguments before it calls the library.

    It refuses an option that is given twice with different values, two inputs from stdin, and two
    outputs to stdout.

    The callback receives `progress`, the opposite of --quiet, in place of `quiet`. It receives
    `as_json` only if it has a parameter of that name. An `options.Declared` option is passed on
    only if the user gave it, so that the library can otherwise inherit the value from a model or
    choose the default.
    """

    # Maps each heading of a long `--help` to the names of the options that are listed under it.
    sections: Mapping[str, Iterable[str]] = {}

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Refuses conflicting repeats of an option, except during shell completion, and parses."""
        if not ctx.resilient_parsing:
            _refuse_repeats(ctx, self, args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        """Checks the use of stdin and stdout, runs the callback, and prints any JSON summary."""
        values = ctx.params
        one_stdin()
        if values["as_json"] + sum(map(is_stdout, _paths(ctx, options.OUTPUT))) > 1:
            raise click.UsageError(
                "only one output can go to standard output, and --json counts as one", ctx
            )
        unset = {
            p.name for p in self.params if isinstance(p, options.Declared) and not given(p.name)
        }
        keywords = {name: value for name, value in values.items() if name not in unset}
        assert self.callback
        if "as_json" not in inspect.signature(self.callback).parameters:
            del keywords["as_json"]
        summary = ctx.invoke(self.callback, progress=not keywords.pop("quiet"), **keywords)
        if summary and values["as_json"]:
            print(to_json(summary))

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Lists the options under the headings of `sections`, and the rest under "Options"."""
        # Since Click 8.5.1, an argument has a help record too, even if it has no help text.
        listed = (p for p in self.get_params(ctx) if isinstance(p, click.Option))
        records = {option.name: option.get_help_record(ctx) for option in listed}
        for heading, names in {**self.sections, "Options": list(records)}.items():
            if rows := [row for name in names if (row := records.pop(name, None))]:
                with formatter.section(heading):
                    formatter.write_dl(rows)


def subcommand(*examples: str, epilog: str = "") -> Callable[[options.Command], Subcommand]:
    """Returns a decorator that turns a function into a subcommand with the common options.

    The subcommand is named after the function's module, so `build_vocab.py` defines `build-vocab`.
    The function's docstring becomes the text of `--help`.

    Args:
        examples: The command lines that end the help.
        epilog: Text for the help, between the options and the examples.
    """

    def decorate(function: options.Command) -> Subcommand:
        name = function.__module__.rpartition(".")[2].replace("_", "-")
        text = epilog + "\b\nExample:\n" + "\n".join(f"  {line}" for line in examples)
        command = click.command(name, Subcommand, epilog=text)(function)
        command.params += options.common()
        return command

    return decorate


def given(name: str | None) -> bool:
    """Returns whether the user gave the option `name`, even if with its default value."""
    source = click.get_current_context().get_parameter_source(name or "")
    return source is not click.core.ParameterSource.DEFAULT


def one_stdin(queries_too: bool = False) -> None:
    """Checks that at most one input of the current command comes from stdin.

    Args:
        queries_too: Whether the command reads its queries from stdin, which counts as one input.

    Raises:
        click.UsageError: If two inputs would come from stdin.
    """
    ctx = click.get_current_context()
    if _paths(ctx, options.INPUT).count("-") + queries_too > 1:
        raise click.UsageError("only one input can come from standard input", ctx)


def is_stdout(path: str | None) -> bool:
    """Returns whether `path` names standard output, as `-` and `/dev/stdout` do."""
    return path == "-" or os.path.abspath(path or ".") in STDOUT_PATHS


def _paths(ctx: click.Context, kind: click.Path) -> list[str]:
    values = (ctx.params[p.name or ""] for p in ctx.command.params if p.type is kind)
    return [
        path for value in values for path in ([value] if isinstance(value, str) else value or ())
    ]


def _refuse_repeats(context: click.Context, command: click.Command, arguments: list[str]) -> None:
    """Refuses an option that is repeated with different values.

    Click would silently keep the last value. To see all the values, this parses the arguments with
    a copy of the command in which every option may be repeated.
    """
    twin = copy.copy(command)
    twin.params = list(map(copy.copy, command.params))
    single = [p for p in twin.params if isinstance(p, click.Option) and not p.multiple]
    for option in single:
        option.multiple = True
    try:
        values, _, _ = twin.make_parser(context).parse_args(list(arguments))
    except click.UsageError:
        return  # The real command's parser reports this error, with the right usage line.
    for option in single:
        given = values.get(option.name or "", [])
        if len(given) > 1 and len({option.type(value, option, context) for value in given}) > 1:
            flags = " or ".join(option.opts)
            if option.secondary_opts:
                fault = f"{flags} contradicts {option.secondary_opts[0]}"
            else:
                fault = (
                    f"{flags} is given twice, as {' and '.join(map(repr, dict.fromkeys(given)))}"
                )
            raise click.UsageError(f"{fault}; give one of them", context)
