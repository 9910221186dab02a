"""Measures whether time and memory grow in step with the input."""

from collections.abc import Iterator

from benchmarks.harness import Bench, Row, Run


def scale(bench: Bench) -> Iterator[Row]:
    large, vocabulary = bench.folder / "large.txt", bench.folder / "vocab.txt"

    def row(work: str, run: Run) -> Row:
        figures = {"words": run.json["vocab_size"], "tokens": run.json["tokens"]}
        return {"input": work, **figures, "seconds": run.seconds, "peak MB": run.megabytes}

    bench.w2v("build-vocab", bench.corpus, "-o", vocabulary)
    options, text = f"--vocab {vocabulary} --iter 1", bench.corpus.read_bytes()
    yield row("the corpus", bench.train(options))
    for work, part in (("ten times over", text), ("as one line", text.replace(b"\n", b" "))):
        with open(large, "wb") as file:
            file.writelines([part] * 10)
        yield row(work, bench.train(options, large))

    for words in (bench.scaled(1_000_000), bench.scaled(10_000_000)):
        with open(large, "wb") as file:
            file.writelines(b"w%d w%d\n" % (n, n * 7919 % words) for n in range(words))
        options = "--min-count 1 --size 16 --iter 1 --tokenize whitespace"
        yield row("distinct words", bench.train(options, large))
    large.unlink()
