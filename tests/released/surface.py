"""What the installed package offers: Python names, commands, flags and JSON keys.

At a release, `python -m tests.released.surface` adds them to the lists in this folder.
"""

import importlib
import json
import os
import tempfile
from importlib.metadata import distribution
from pathlib import Path

import click

import w2vcli
from tests.released import names
from tests.support import (
    QUICK,
    SCRIPTS,
    W2V,
    as_text,
    communities,
    planted_questions,
    planted_text,
    run,
    write,
)
from w2vcli.cli.main import w2v

OFFERED_NAMES = Path(__file__).with_name("offered_names.txt")
COMMAND_LINE = Path(__file__).with_name("command_line.json")

# A call for each kind of JSON document. Later ones read what earlier ones write.
CALLS = {
    "build-vocab": "build-vocab c.txt -o vocab.txt",
    "phrases": "phrases c.txt -o phrases.txt",
    "train": "train c.txt -o m.w2v --objective nce --checkpoint c.w2v --log log " + " ".join(QUICK),
    "train --mpi": "train c.txt -o v.bin --mpi " + " ".join(QUICK),
    "train --from": "train c.txt -o sub.w2v --from v.bin --subwords 3-4 --preset small "
    "--validate c.txt --log validated " + " ".join(QUICK),
    "export": "export m.w2v -o v.bin",
    "export fasttext": "export sub.w2v -o ft.bin --format fasttext",
    "info of a preset": "info sub.w2v",
    "info of fastText": "info ft.bin",
    "neighbors of an unseen word": "neighbors sub.w2v w0_0x",
    "similarity of an unseen word": "similarity sub.w2v w0_0x w0_1",
    "predict": "predict m.w2v w0_0",
    "predict --corpus": "predict m.w2v --corpus pairs.txt",
    "evaluate": "evaluate m.w2v c.txt --allow-leak --keep-seen",
    "embed": "embed m.w2v pairs.txt -o texts.npy",
    "compare": "compare m.w2v sub.w2v w0_0 --control v.bin",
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
    "neighbors --minus": "neighbors v.bin w0_0 --plus w0_1 --minus w1_0",
    "contrast": "contrast m.w2v documents.csv --field text --by side",
    "train --graph": "train edges.txt -o g.w2v --graph",
    "train --graph with two sides": "train edges.txt -o sides.w2v --graph --bipartite "
    "--hold-out-edges 0.2",
    "info of a graph": "info sides.w2v",
    "evaluate of a graph": "evaluate sides.w2v edges.txt",
    "train --features": "train c.txt -o f.w2v --features features.csv " + " ".join(QUICK),
    "train --next-epochs": "train c.txt -o next.w2v --next-epochs 1 " + " ".join(QUICK),
    "info of --next-epochs": "info next.w2v",
    "export a small model": "export sub.w2v -o small.w2v --top 50 --dtype int8",
    "info of a small model": "info small.w2v",
}


def offered_names():
    """Returns the records of the names that docs/python.md lists."""
    return [line for name in w2vcli.__all__ for line in names.records("w2vcli", name)]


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
    documents = enumerate(planted_text(400).splitlines())
    write("documents.csv", "side,text\n" + "".join(f"{n % 2},{text}\n" for n, text in documents))
    write("edges.txt", as_text(communities()))
    write("features.csv", "word,kind\nw0_0,a\nw0_1,a\nw1_0,b\nnew,b\n")
    found = {}
    for name, call in CALLS.items():
        launcher = [SCRIPTS / "mpiexec", "-n", "2"] * ("--mpi" in name)
        found[name] = json.loads(run([*launcher, *W2V], *call.split(), "--json").out)
    found["train --log"] = json.loads(Path("log").read_text().splitlines()[0])
    found["train --log --validate"] = json.loads(Path("validated").read_text().splitlines()[0])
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
    OFFERED_NAMES.write_text("\n".join(["w2vcli:__version__", *offered_names(), ""]))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        entries = {name: json.dumps(items) for name, items in (flags() | json_keys()).items()}
    lines = ",\n".join(f'"{name}": {items}' for name, items in entries.items())
    COMMAND_LINE.write_text(f"{{\n{lines}\n}}\n")
