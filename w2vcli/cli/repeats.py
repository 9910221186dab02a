"""Refuses an option that is given twice with two values. Click would keep only the last."""

import copy

import click


def refuse_repeats(context: click.Context, command: click.Command, arguments: list[str]) -> None:
    """Parses the arguments once more, with every option keeping all its values."""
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
