"""What the installed package offers: Python names, commands, flags and JSON keys.

At a release, `python -m tests.released.surface` records them in this folder."""

import ast
import importlib
import json
import os
import tempfile
from importlib.metadata import distribution
from pathlib import Path

import click
import griffe

import w2vcli
from tests.support import QUICK, SCRIPTS, W2V, planted_questions, planted_text, run, write
from w2vcli.cli.main import w2v

NAMES = Path(__file__).with_name("names.txt")
COMMAND_LINE = Path(__file__).with_name("command_line.json")
MODULE_MARK = "# module "

# A call for each kind of JSON document. Later ones read what earlier ones write.
CALLS = {
    "build-vocab": "build-vocab c.txt -o vocab.txt",
    "phrases": "phrases c.txt -o phrases.txt",
    "train": "train c.txt -o m.w2v --objective nce --checkpoint c.w2v --log log " + " ".join(QUICK),
    "train --mpi": "train c.txt -o v.bin --mpi " + " ".join(QUICK),
    "export": "export m.w2v -o v.bin",
    "info": "info c.w2v",
    "neighbors": "neighbors v.bin w0_0",
    "analogy": "analogy v.bin w0_0 w0_1 w1_0",
    "analogy --questions": "analogy v.bin --questions questions.txt",
    "similarity": "similarity m.w2v w0_0 w0_1",
    "similarity --pairs": "similarity v.bin --pairs pairs.txt",
    "cluster": "cluster v.bin --classes 2 -o classes.txt",
    "plot": "plot v.bin w0_0 -o map.svg",
    "diagnose": "diagnose m.w2v c.txt",
    "paraphrase": "paraphrase m.w2v w0_0 w0_1",
}


class Unpacking(griffe.Extension):
    """Shows griffe the names in `a, b = ...`, which it would pass over."""

    def on_module_node(self, *, node, **_):
        for assignment in ast.walk(node):
            if isinstance(assignment, ast.Assign) and isinstance(assignment.targets[0], ast.Tuple):
                assignment.targets = assignment.targets[0].elts


def python_package(folder=Path(w2vcli.__file__).parent):
    extensions = griffe.load_extensions(Unpacking)
    return griffe.load(folder, extensions=extensions, allow_inspection=False)


def stubs(module):
    """The lines of a stub of the module's public names, and then those of its submodules."""
    yield MODULE_MARK + module.path
    yield from _stubs_of_members(module)
    for name, inner in sorted(module.members.items()):
        if not inner.is_alias and inner.is_module and inner.is_public:
            yield from stubs(inner) if name != "__main__" else []


def _stubs_of_members(owner, indent=""):
    for name, member in owner.members.items():
        if not member.is_public or name == "__post_init__":
            continue
        if member.is_class:
            yield f"{indent}class {name}:"
            yield from list(_stubs_of_members(member, indent + "    ")) or [indent + "    ..."]
        elif member.is_function:
            yield f"{indent}def {name}({', '.join(_parameters(member))}): ..."
        elif member.is_attribute:
            yield f"{indent}{name} = ..."


def _parameters(function):
    kinds, starred = griffe.ParameterKind, False
    for parameter in function.parameters:
        if parameter.kind is kinds.keyword_only and not starred:
            yield "*"
        starred |= parameter.kind in (kinds.keyword_only, kinds.var_positional)
        stars = {kinds.var_positional: "*", kinds.var_keyword: "**"}.get(parameter.kind, "")
        yield stars + parameter.name + "=..." * (not parameter.required and not stars)


def flags():
    """Each program's and command's flags, and the choices that they take."""
    found = {point.name: [] for point in distribution("w2vcli").entry_points}
    for program in ("word2vec", "word2phrase"):
        found[program] = sorted(importlib.import_module(f"w2vcli.cli.original.{program}").FLAGS)
    context = click.Context(w2v, **w2v.context_settings)
    commands = {
        f"w2v {name}": w2v.get_command(context, name) for name in w2v.list_commands(context)
    }
    for name, command in {"w2v": w2v, **commands}.items():
        found[name] = sorted(
            f"{flag} {choice}".strip()
            for option in command.get_params(context)
            if isinstance(option, click.Option)
            for flag in option.opts + option.secondary_opts
            for choice in getattr(option.type, "choices", [""])
        )
    return found


def json_keys():
    """Runs every command in the current folder."""
    write("c.txt", planted_text(3000))
    write("questions.txt", planted_questions())
    write("pairs.txt", "w0_0 w0_1 3\nw0_0 w1_1 1\nw0_0 w1_0 2\n")
    found = {}
    for name, call in CALLS.items():
        launcher = [SCRIPTS / "mpiexec", "-n", "2"] * ("--mpi" in name)
        found[name] = json.loads(run([*launcher, *W2V], *call.split(), "--json").out)
    found["train --log"] = json.loads(Path("log").read_text().splitlines()[0])
    return {f"JSON of {name}": sorted(set(_keys(document))) for name, document in found.items()}


def _keys(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from _keys(item, path + "[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from _keys(item, f"{path}.{key}")


if __name__ == "__main__":
    NAMES.write_text("\n".join(stubs(python_package())) + "\n")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        entries = {name: json.dumps(items) for name, items in (flags() | json_keys()).items()}
    lines = ",\n".join(f'"{name}": {items}' for name, items in entries.items())
    COMMAND_LINE.write_text(f"{{\n{lines}\n}}\n")
