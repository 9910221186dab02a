"""Measures subwords beside plain words and fastText."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

from benchmarks.harness import THREADS, Bench, Row, Run

OURS = {
    "w2v": "--skip-gram",
    "w2v --subwords 3-6": "--skip-gram --subwords 3-6",
    "the same, with a .w2v": "--skip-gram --subwords 3-6 -o {model}",
}
SMALL = (
    "--dtype int8",
    "--top 30000 --dtype int8",
    "--top 30000 --buckets 20000 --dtype int8",
    "--top 30000 --size 50 --dtype int8",
)


def subwords(bench: Bench) -> Iterator[Row]:
    rows: dict[str, list[Row]] = {program: [] for program in OURS}
    for seed in bench.seeds:
        for program, options in OURS.items():
            run = bench.train(f"{options.format(model=bench.model)} --seed {seed}")
            file = bench.model if "{model}" in options else bench.vectors
            rows[program].append(_row(bench, run, file))
        if seed == 1:
            rows["fastText"] = [_fasttext(bench)]
    for program, results in rows.items():
        seconds = [row.pop("seconds") for row in results]
        if program == "w2v":
            plain = median(seconds)
        means = {key: mean(row[key] for row in results) for key in results[0]}
        yield {"program": program, "seconds": seconds, "x w2v": median(seconds) / plain} | means


def _fasttext(bench: Bench) -> Row:
    """Runs fastText's skip-gram with its defaults, which are the benchmark's settings."""

    def measure() -> Row:
        files = "-input", bench.corpus, "-output", bench.folder / "fasttext"
        run = bench.run("fasttext", "skipgram", *files, "-thread", THREADS, "-verbose", 0)
        return _row(bench, run, bench.folder / "fasttext.bin")

    return bench.peer("fastText", measure)


def _row(bench: Bench, run: Run, file: Path) -> Row:
    row = {"seconds": run.seconds} | bench.analogies(file)
    if bench.pairs:
        pairs = bench.w2v("similarity", file, "--pairs", bench.pairs).json
        row |= {"pairs": pairs["spearman"], "answered": pairs["answered"]}
    return row | {"peak MB": run.megabytes, "file MB": file.stat().st_size / 1e6}


def small(bench: Bench) -> Iterator[Row]:
    path = bench.folder / "small.w2v"
    run = bench.train(OURS["the same, with a .w2v"].format(model=bench.model))
    yield {"export": "none"} | _row(bench, run, bench.model)
    for options in SMALL:
        run = bench.w2v("export", bench.model, "-o", path, *options.split(), "--threads", THREADS)
        yield {"export": options} | _row(bench, run, path)
