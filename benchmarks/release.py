"""Times this build beside the last release, and beside itself with other options."""

import random
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

import numpy as np

from benchmarks.harness import THREADS, W2V, Bench, Row, Run

TURNS = 5
CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")
Command = list[object]


def release(bench: Bench) -> Iterator[Row]:
    """Each ratio is the release's time over ours."""

    def both(command: Command) -> dict[str, Command]:
        return {"the release": [bench.release(), *command[len(W2V) :]], "w2v": command}

    million = _million_words(bench)
    for work, options, corpus in (
        ("skip-gram", "--skip-gram", None),
        ("CBOW", "--cbow", None),
        ("skip-gram, hs", "--skip-gram --objective hs", None),
        ("a million words", "--size 300 --iter 1 --min-count 1", million),
    ):
        commands = both(bench.training(options, corpus))
        if "hs" not in options:
            commands["--noise-sharing 1"] = [*commands["w2v"], "--noise-sharing", 1]
        yield from _in_turns(bench, work, commands, seeded=True, scored=not corpus)

    counting: Command = [*W2V, "build-vocab", "-q", "-o", bench.folder / "vocab.txt", "--threads"]
    for alphabet, letters in (("Latin", {}), ("Cyrillic", CYRILLIC)):
        command = [*counting, THREADS, _prose(bench, letters), "--tokenize", "words", "--lowercase"]
        yield from _in_turns(bench, f"counting {alphabet} prose", both(command))
    threads = {f"{count} thread(s)": [*counting, count, bench.corpus] for count in (1, THREADS)}
    yield from _in_turns(bench, "counting", threads)


def reproducible(bench: Bench) -> Iterator[Row]:
    """Each ratio is the time of `--reproducible` over the other command's."""
    for work in ("--skip-gram", "--cbow"):
        commands = {
            "reproducible": bench.training(f"{work} --reproducible"),
            "on one thread": bench.training(f"{work} --reproducible --threads 1"),
            "the default": bench.training(work),
        }
        yield from _in_turns(bench, work, commands, seeded=True, scored=True, turns=3)


def _in_turns(
    bench: Bench,
    work: str,
    commands: dict[str, Command],
    *,
    seeded: bool = False,
    scored: bool = False,
    turns: int = TURNS,
) -> Iterator[Row]:
    """The ratio is the median over the turns of the first command's time over each one's."""
    runs: dict[str, list[Run]] = {name: [] for name in commands}
    scores: dict[str, list[Row]] = {name: [] for name in commands}
    for turn in range(1, 2 if bench.quick else turns + 1):
        for name in list(commands)[:: 1 if turn % 2 else -1]:
            seed = ["--seed", turn] if seeded else []
            runs[name].append(bench.run(*commands[name], *seed))
            scores[name].append(bench.scores() if scored else {})
    first = next(iter(runs.values()))
    for name, own in runs.items():
        yield {
            "work": work,
            "program": name,
            "seconds": [run.seconds for run in own],
            "ratio": median(a.seconds / b.seconds for a, b in zip(first, own, strict=True)),
            "peak MB": max(run.megabytes for run in own),
        } | {key: mean(row[key] for row in scores[name]) for key in scores[name][0]}


def _million_words(bench: Bench) -> Path:
    """Writes a corpus with each word once, among 15 times as many tokens of Zipf's law."""
    words, chance = bench.scaled(1_000_000), np.random.default_rng(0)
    shares = 1 / np.arange(1, words + 1)
    ids = np.append(chance.choice(words, 15 * words, p=shares / shares.sum()), np.arange(words))
    lines = chance.permutation(ids).reshape(-1, 50).tolist()
    path = bench.folder / "million.txt"
    path.write_text("".join(f"w{' w'.join(map(str, line))}\n" for line in lines))
    return path


def _prose(bench: Bench, letters: dict[int, int]) -> Path:
    """Writes up to 100 MB of the corpus in these letters, with capitals and punctuation."""
    chance, path = random.Random(0), bench.folder / "prose.txt"
    shapes = ["{} "] * 17 + ["{}, ", "“{}” ", "{}. "]
    with open(bench.corpus, encoding="utf-8") as lines, open(path, "wb") as prose:
        for line in lines:
            words = [w if len(w) % 6 else w.title() for w in line.translate(letters).split()]
            prose.write(
                f"{''.join(chance.choices(shapes, k=len(words)))}\n".format(*words).encode()
            )
            if prose.tell() > 1e8:
                break
    return path
