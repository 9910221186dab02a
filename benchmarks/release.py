"""Times this build beside the last release, and beside itself with other options."""

import random
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

import numpy as np

from benchmarks.harness import THREADS, W2V, Bench, Row, Run

TURNS = 9
CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")
Command = list[object]


def release(bench: Bench) -> Iterator[Row]:
    """Each ratio is the release's time over ours."""
    for work in ("--cbow", "--skip-gram", "--size 300", "--sample 1e-3"):
        commands = _both(bench, bench.training(work))
        yield from _in_turns(bench, work, commands, scored=True, turns=5)


def release_others(bench: Bench) -> Iterator[Row]:
    """Compares other kinds of work with the release, in fewer turns."""
    for work in ("--cbow", "--skip-gram"):
        commands = _both(bench, bench.training(work))
        on_avx2 = {name: ["env", "W2V_KERNEL=avx2", *line] for name, line in commands.items()}
        yield from _in_turns(bench, f"{work} on AVX2", on_avx2, turns=5)
        commands = _both(bench, bench.training(f"{work} --reproducible"))
        yield from _in_turns(bench, f"{work} --reproducible", commands, scored=True, turns=5)
    million = bench.training("--size 300 --iter 1 --min-count 1", _million_words(bench))
    yield from _in_turns(bench, "a million words", _both(bench, million), turns=5)


def release_objectives(bench: Bench) -> Iterator[Row]:
    """Compares the other objectives with the release, and NCE with negative sampling."""
    for work in ("--cbow", "--skip-gram"):
        commands = _both(bench, bench.training(f"{work} --objective hs"))
        yield from _in_turns(bench, f"{work} hs", commands, scored=True, turns=3)
        commands = {"negative": bench.training(work)}
        commands |= _both(bench, bench.training(f"{work} --objective nce"))
        yield from _in_turns(bench, f"{work} nce", commands, scored=True, turns=3)


def release_queries(bench: Bench) -> Iterator[Row]:
    """Compares the slowest queries with the release, on files that the release has written."""
    bench.train("--iter 1")
    commands: dict[str, Command] = {"neighbors --all": ["neighbors", bench.vectors, "--all"]}
    if bench.events:
        log, model = [bench.events, "--field=item", "--group-by=user"], bench.model
        bench.run(bench.release(), "train", *log, "--preset=items", "--hold-out-last", "-qo", model)
        commands["evaluate"] = ["evaluate", model, *log]
        commands["predict --blend"] = ["predict", model, "--corpus", *log, "--blend=0.5"]
    for work, command in commands.items():
        both = _both(bench, [*W2V, *command, "-q", "--threads", THREADS])
        yield from _in_turns(bench, work, both, turns=5)


def counting(bench: Bench) -> Iterator[Row]:
    """Times `build-vocab` beside the release, with both tokenizers, and on one and two threads."""
    start: Command = [*W2V, "build-vocab", "-q", "-o", bench.folder / "vocab.txt", "--threads"]
    for alphabet, letters in (("Latin", {}), ("Cyrillic", CYRILLIC)):
        command = [*start, THREADS, _prose(bench, letters), "--lowercase", "--tokenize"]
        commands = _both(bench, [*command, "words"]) | {"w2v, prose": [*command, "prose"]}
        yield from _in_turns(bench, f"counting {alphabet} prose", commands)
    threads = {f"{count} thread(s)": [*start, count, bench.corpus] for count in (1, THREADS)}
    yield from _in_turns(bench, "counting", threads)


def _both(bench: Bench, command: Command) -> dict[str, Command]:
    return {"the release": [bench.release(), *command[len(W2V) :]], "w2v": command}


def _in_turns(
    bench: Bench,
    work: str,
    commands: dict[str, Command],
    *,
    scored: bool = False,
    turns: int = TURNS,
) -> Iterator[Row]:
    """The ratio is the median over the turns of the first command's time over each one's."""
    runs: dict[str, list[Run]] = {name: [] for name in commands}
    scores: dict[str, list[Row]] = {name: [] for name in commands}
    for turn in range(1, 2 if bench.quick else turns + 1):
        for name in list(commands)[:: 1 if turn % 2 else -1]:
            seed = ["--seed", turn] if scored else []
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
