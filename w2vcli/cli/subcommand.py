"""What every subcommand does with its arguments before the library gets them."""

import copy
import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import click

from w2vcli.cli import options
from w2vcli.cli.display import to_json

Summary = dict[str, Any]  # A command that only writes files returns this, for --json.
STDOUT_PATHS = ("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")


class Subcommand(click.Command):
    """Drops no argument, and lets at most one file use each standard stream.

    Its callback gets `progress` in place of `quiet`. An option that the library declares is passed
    on only if it was given, so that the library can inherit it or choose its default.
    """

    sections: Mapping[str, Iterable[str]] = {}  # Long help has headings over the options' names.

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:
            _refuse_repeats(ctx, self, args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        values = ctx.params
        one_stdin()
        if values["as_json"] + sum(map(is_stdout, _paths(ctx, options.OUTPUT))) > 1:
            raise click.UsageError(
                "only one output, --json included, can go to standard output", ctx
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
        records = {option.name: option.get_help_record(ctx) for option in self.get_params(ctx)}
        for heading, names in {**self.sections, "Options": list(records)}.items():
            if rows := [row for name in names if (row := records.pop(name, None))]:
                with formatter.section(heading):
                    formatter.write_dl(rows)


def subcommand(*examples: str, epilog: str = "") -> Callable[[options.Command], Subcommand]:
    """Makes a function the subcommand of its module's name, with the options that all have."""

    def decorate(function: options.Command) -> Subcommand:
        name = function.__module__.rpartition(".")[2].replace("_", "-")
        text = epilog + "\b\nExample:\n" + "\n".join(f"  {line}" for line in examples)
        command = click.command(name, Subcommand, epilog=text)(function)
        command.params += options.common()
        return command

    return decorate


def given(name: str | None) -> bool:
    """Returns whether the user gave this option, and did not leave it to its default."""
    source = click.get_current_context().get_parameter_source(name or "")
    return source is not click.core.ParameterSource.DEFAULT


def one_stdin(queries_too: bool = False) -> None:
    """Refuses two inputs from stdin. Queries may be one of them."""
    ctx = click.get_current_context()
    if _paths(ctx, options.INPUT).count("-") + queries_too > 1:
        raise click.UsageError("only one input can come from standard input", ctx)


def is_stdout(path: str | None) -> bool:
    return path == "-" or os.path.abspath(path or ".") in STDOUT_PATHS


def _paths(ctx: click.Context, kind: click.Path) -> list[str]:
    values = (ctx.params[p.name or ""] for p in ctx.command.params if p.type is kind)
    return [
        path for value in values for path in ([value] if isinstance(value, str) else value or ())
    ]


def _refuse_repeats(context: click.Context, command: click.Command, arguments: list[str]) -> None:
    """Refuses an option that is given twice with two values. Click would keep only the last."""
    twin = copy.copy(command)
    twin.params = list(map(copy.copy, command.params))
    single = [p for p in twin.params if isinstance(p, click.Option) and not p.multiple]
    for option in single:
        option.multiple = True
    try:
        values, _, _ = twin.make_parser(context).parse_args(list(arguments))
    except click.UsageError:
        return  # The command reports it, with its own usage.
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
