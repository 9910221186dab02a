"""Describes Python names as they are at run time, and finds what has broken since.

A record is a line such as `w2vcli:WordVectors.save(self, path, format=None)`. A default that
is not a literal is written `...`."""

import ast
import dis
import importlib
import inspect
from inspect import Parameter

POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
STARRED = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def records(module, name):
    """Yields the record of a module's name, and for a class the records of its public members."""
    value = getattr(importlib.import_module(module), name)
    yield f"{module}:{name}{_parameters_text(value)}"
    if _is_ours(value) and inspect.isclass(value):
        for member in sorted(_members(value)):
            yield f"{module}:{name}.{member}{_parameters_text(getattr(value, member, None))}"


def breakages(lines):
    """Yields a message for each record that the installed package no longer fulfils."""
    for line in lines:
        path, bracket, parameters = line.partition("(")
        try:
            value = _find(path)
        except (ImportError, AttributeError):
            yield f"{path} is gone"
            continue
        if bracket and not callable(value):
            yield f"{path} cannot be called"
        elif bracket:
            old = _parse_parameters(bracket + parameters)
            new = inspect.signature(value).parameters
            yield from (f"{path}: {fault}" for fault in _parameter_faults(old, new))


def _find(path):
    module, _, qualified = path.partition(":")
    name, _, member = qualified.partition(".")
    value = importlib.import_module(module)
    if name:
        value = getattr(value, name)
    if member and member in _members(value):
        return getattr(value, member, None)
    return getattr(value, member) if member else value


def _is_ours(value):
    is_code = inspect.isclass(value) or inspect.isroutine(value)
    return is_code and (getattr(value, "__module__", "") or "").startswith("w2vcli")


def _members(cls):
    """Returns the public names of a class, with the attributes that its methods set."""
    names = set()
    for base in filter(_is_ours, cls.__mro__):
        names |= {*vars(base), *inspect.get_annotations(base)}
        for method in filter(inspect.isfunction, vars(base).values()):
            if method.__name__ == "__init__":
                instructions = dis.get_instructions(method)
                names |= {one.argval for one in instructions if one.opname == "STORE_ATTR"}
    return {name for name in names if not name.startswith("_")}


def _parameters_text(value):
    """Returns the parameters of our own functions and constructors, and "" for anything else."""
    if not _is_ours(value.__init__ if inspect.isclass(value) else value):
        return ""
    plain = [
        parameter.replace(annotation=Parameter.empty, default=_recorded(parameter.default))
        for parameter in inspect.signature(value).parameters.values()
    ]
    return str(inspect.Signature(plain)).replace("=Ellipsis", "=...")


def _recorded(default):
    if default is Parameter.empty:
        return default
    try:
        return ast.literal_eval(repr(default))
    except (ValueError, SyntaxError):
        return ...


def _parse_parameters(text):
    namespace = {}
    exec(f"def recorded{text}: pass", namespace)
    return inspect.signature(namespace["recorded"]).parameters


def _parameter_faults(old, new):
    for place, (name, was) in enumerate(old.items()):
        now = new.get(name)
        if was.kind in STARRED:
            if all(parameter.kind != was.kind for parameter in new.values()):
                yield f"{was} is gone"
        elif now is None:
            yield f"{name} is gone"
        elif was.kind in POSITIONAL and (now.kind != was.kind or list(new).index(name) != place):
            yield f"{name} has moved"
        elif was.default is not Parameter.empty and now.default is Parameter.empty:
            yield f"{name} is now required"
        elif was.default not in (Parameter.empty, ...) and was.default != now.default:
            yield f"{name} has another default"
    for name, now in new.items():
        if name not in old and now.default is Parameter.empty and now.kind not in STARRED:
            yield f"{name} is new and required"
