"""Measures what a second core gains, and estimates what more cores would gain.

Two CPUs are *near* if they share a last-level cache, and *far* if they do not. A virtual machine
moves between the two states, so their latency is measured before and after each run.
"""

import gzip
import json
import os
import resource
import subprocess
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.harness import W2V, Bench, Row

FAR_NANOSECONDS = 120  # Near CPUs take about 40, and far ones about 200.
LARGE_BYTES = 10**9
TURNS, SHORT_TURNS = 5, 25
SAMPLES_PER_SECOND = 100
MANY_CORES = (16, 64)
MANY_THREADS = (2, *MANY_CORES)
TRAININGS = {"skip-gram": "--skip-gram --iter 2", "CBOW": "--cbow --iter 3"}


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    latencies: tuple[int, int]
    training_seconds: float

    @property
    def state(self) -> str:
        far = sum(latency > FAR_NANOSECONDS for latency in self.latencies)
        return ("near", "changed", "far")[far]


class Turn(NamedTuple):
    one_thread: Timing
    two_threads: Timing
    release: Timing  # This run has two threads too.


class Stopwatch:
    """Times commands on the first two CPUs."""

    def __init__(self, bench: Bench) -> None:
        self._bench, self._release = bench, bench.release()
        self._cpus = [str(cpu) for cpu in sorted(os.sched_getaffinity(0))[:2]]
        self._program, source = bench.folder / "latency", Path(__file__).with_name("latency.c")
        subprocess.run(["cc", "-O2", "-pthread", source, "-o", self._program], check=True)

    def turns(self, arguments: Sequence[object], count: int) -> list[Turn]:
        commands = [(W2V, 1), (W2V, 2), ([str(self._release)], 2)]
        turns = []
        for turn in range(1 if self._bench.quick else count):
            order = slice(None, None, 1 if turn % 2 else -1)
            timings = [self._time(*w2v, *arguments, f"--threads={n}") for w2v, n in commands[order]]
            turns.append(Turn(*timings[order]))
        return turns

    def _time(self, *command: object) -> Timing:
        before, used = self._latency(), _cpu_seconds()
        run = self._bench.run("taskset", "-c", ",".join(self._cpus), *command, "--json", "--quiet")
        used = _cpu_seconds() - used
        return Timing(run.seconds, used, (before, self._latency()), run.json.get("seconds", 0))

    def _latency(self) -> int:
        return int(subprocess.check_output([self._program, *self._cpus]))


def cores(bench: Bench) -> Iterator[Row]:
    """Times whole processes, on the corpus repeated to about 1 GB."""
    stopwatch = Stopwatch(bench)
    with TemporaryDirectory(dir=bench.folder) as name:
        text, compressed, records = _large_corpora(bench, folder := Path(name))
        counting = ["build-vocab", "-o", folder / "vocab.txt"]
        works: dict[str, list[object]] = {
            "train --preset fast": ["train", text, "--preset=fast", "-o", bench.vectors],
            "build-vocab": [*counting, text],
            "build-vocab, four .gz files": [*counting, *compressed],
            "build-vocab, JSON Lines": [*counting, records, "--field=text"],
            "phrases": ["phrases", text, "-o", folder / "phrases.txt"],
        }
        for work, arguments in works.items():
            turns = stopwatch.turns(arguments, TURNS)
            estimate = _estimate(bench, arguments, turns)
            yield from ({"work": work} | row | estimate for row in _by_state(turns, "seconds"))


def cores_training(bench: Bench) -> Iterator[Row]:
    """Times the training alone, in many short runs, so that both states are likely to be seen."""
    stopwatch = Stopwatch(bench)
    for work, options in TRAININGS.items():
        arguments = ["train", bench.corpus, "-o", bench.vectors, "--sample=1e-4", *options.split()]
        turns = stopwatch.turns(arguments, SHORT_TURNS)
        yield from ({"work": work} | row for row in _by_state(turns, "training_seconds"))


def many_threads(bench: Bench) -> Iterator[Row]:
    """Scores runs with more threads than CPUs, whose hot rows are as stale as on as many cores."""
    for options, threads in product(("--sample 1e-3", "--skip-gram"), MANY_THREADS):
        scores = []
        for seed in bench.seeds:
            bench.train(f"{options} --threads {threads} --seed {seed}")
            scores.append(bench.analogy())
        yield {"options": options, "threads": threads, "analogy %": scores, "mean": mean(scores)}


def _by_state(turns: list[Turn], clock: str) -> Iterator[Row]:
    """Groups the turns by the state of the run on two threads. One thread has no far neighbour."""
    for state in ("near", "far", "changed"):
        if not (own := [turn for turn in turns if turn.two_threads.state == state]):
            continue
        times = [[getattr(timing, clock) for timing in turn] for turn in own]
        alike = [t for t, turn in zip(times, own, strict=True) if turn.release.state == state]
        yield {
            "cores": state,
            "turns": len(own),
            "ns": round(median(ns for turn in own for ns in turn.two_threads.latencies)),
            "1 thread s": median(one for one, _, _ in times),
            "2 threads s": median(two for _, two, _ in times),
            "ratio": median(one / two for one, two, _ in times),
            "turns with the release in that state": len(alike),
            "x the release's speed": median(old / two for _, two, old in alike) if alike else "",
        }


def _estimate(bench: Bench, arguments: Sequence[object], turns: list[Turn]) -> Row:
    """Applies Amdahl's law to the larger of two measures of the serial share.

    One is the time for which a core stands idle. On two cores, other work fills much of the time
    for which a thread holds the GIL, so that time is sampled too.
    """
    runs = [turn.two_threads for turn in turns]
    idle = median(2 * run.seconds / run.cpu_seconds - 1 for run in runs)
    profiler = bench.environment("py-spy", "py-spy") / "py-spy"
    options = f"--gil --nonblocking --format raw --rate {SAMPLES_PER_SECOND}".split()
    samples = bench.folder / "samples.txt"
    command = [profiler, "record", *options, "-o", samples, "--", *W2V, *arguments, "--threads=1"]
    samples.unlink(missing_ok=True)
    # The profiler sometimes fails as its child exits, after it has written its samples.
    subprocess.run(list(map(str, command)), check=False, capture_output=True)
    held = sum(int(line.split()[-1]) for line in samples.read_text().splitlines())
    locked = held / SAMPLES_PER_SECOND / median(turn.one_thread.seconds for turn in turns)
    serial = max(idle, locked)
    speed_ups = {f"estimate for {n} cores": 1 / (serial + (1 - serial) / n) for n in MANY_CORES}
    return {"idle %": 100 * idle, "GIL %": 100 * locked} | speed_ups


def _large_corpora(bench: Bench, folder: Path) -> tuple[Path, list[Path], Path]:
    """Writes the same text as one plain file, as four compressed files, and as JSON Lines."""
    text = bench.corpus.read_bytes()
    lines = text.splitlines(keepends=True) * max(round(bench.scaled(LARGE_BYTES) / len(text)), 1)
    plain, records = folder / "large.txt", folder / "large.jsonl"
    compressed = [folder / f"{quarter}.txt.gz" for quarter in range(4)]
    with open(plain, "wb") as file:
        file.writelines(lines)
    for quarter, path in enumerate(compressed):
        own = lines[quarter * len(lines) // 4 : (quarter + 1) * len(lines) // 4]
        path.write_bytes(gzip.compress(b"".join(own), 1))
    with open(records, "w") as table:
        for number, line in enumerate(lines):
            print(json.dumps({"id": number, "text": line.decode().rstrip()}), file=table)
    return plain, compressed, records


def _cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime
