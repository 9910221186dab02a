"""How good the vectors are: by recipe, by objective, after --from, and over MPI."""

import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import mean

from benchmarks.harness import Bench, Row, Run
from w2vcli.formats.load import load_vectors

# Each is trained with --noise-sharing 8. CBOW's vectors are exported with --matrix sum.
RECIPES = (
    "--size 128 --window 8 --negative 11 --iter 6 --alpha 0.075",
    "--size 256 --window 8 --negative 11 --iter 12 --alpha 0.06",
    "--skip-gram --size 128 --iter 5 --alpha 0.05",
)
OBJECTIVES = ("", "--objective nce", "--objective hs", "--tie", "--unit-input")
EXAMPLES = 8


def recipes(bench: Bench) -> Iterator[Row]:
    for recipe in RECIPES:
        results = []
        for seed in bench.seeds:
            seconds = bench.train(
                f"{recipe} --noise-sharing 8 --seed {seed} -o {bench.model}"
            ).seconds
            if "--skip-gram" not in recipe:
                export = bench.w2v("export", bench.model, "--matrix", "sum", "-o", bench.vectors)
                seconds += export.seconds
            results.append({"seconds": seconds} | bench.scores())
        yield {"options": recipe} | {key: mean(row[key] for row in results) for key in results[0]}


def objectives(bench: Bench) -> Iterator[Row]:
    for options in OBJECTIVES:
        training = bench.train(f"--skip-gram {options} -o {bench.model}")
        run = bench.w2v("diagnose", bench.model, bench.corpus, "--report", bench.folder / "r.html")
        figures = {
            f"{check}.{name}": value
            for check, fields in run.json.items()
            for name, value in fields.items()
            if name not in ("reading", "note")
        }
        cost = {"diagnose s": run.seconds, "diagnose MB": run.megabytes}
        yield {"options": options, "seconds": training.seconds} | bench.scores() | figures | cost


def halves(bench: Bench) -> Iterator[Row]:
    """Trains on the first half, then goes on with the second. The old words stay the first rows."""
    lines = bench.corpus.read_bytes().splitlines(True)
    first, second = bench.folder / "first.txt", bench.folder / "second.txt"
    first.write_bytes(b"".join(lines[: len(lines) // 2]))
    second.write_bytes(b"".join(lines[len(lines) // 2 :]))
    bench.train(f"--skip-gram -o {bench.model}", first)
    plain = bench.vectors.rename(bench.folder / "first.bin")
    old = len(load_vectors(str(plain)))
    yield {"vectors": "first half", "analogy %": bench.analogy(plain)}
    for earlier, options in ((bench.model, ""), (bench.model, "--freeze"), (plain, "")):
        bench.train(f"--skip-gram --from {earlier} {options}", second)
        new = load_vectors(str(bench.vectors)).words[old:]
        answers = bench.w2v("neighbors", bench.vectors, *new[:EXAMPLES], "-n", 3).json
        yield {
            "vectors": f"--from {earlier.name} {options}",
            "analogy %": bench.analogy(),
            "new words": len(new),
            "the most frequent of them": [
                f"{answer['query'][0]} ({' '.join(near['word'] for near in answer['results'])})"
                for answer in answers
            ],
        }


def ranks(bench: Bench) -> Iterator[Row]:
    """Ranks of one thread, taking turns. Beyond the number of cores, the times mean nothing."""
    mpiexec = Path(sys.executable).with_name("mpiexec")
    for architecture in ("--skip-gram", "--cbow"):
        results: dict[int, list[tuple[Run, float]]] = {1: [], 2: [], 4: [], 8: []}
        for seed, count in product(bench.seeds, results):
            if count < 8 or seed == 1:
                command = bench.training(f"{architecture} --mpi --threads 1 --seed {seed}")
                results[count].append((bench.run(mpiexec, "-n", count, *command), bench.analogy()))
        for count, scored in results.items():
            runs, accuracies = map(list, zip(*scored, strict=True))
            yield {
                "work": architecture,
                "ranks": count,
                "seconds": [run.seconds for run in runs],
                "analogy %": accuracies,
                "mean": mean(accuracies),
                "merges": runs[0].json["merges"],
                "MB a merge": runs[0].json["bytes_per_merge"] / 1e6,
            }
