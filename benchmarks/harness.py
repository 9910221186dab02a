"""Runs whole processes, scores their vectors, and reports rows of results."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gensim.test.utils import datapath

Row = dict[str, Any]
THREADS = 2
QUICK_SHARE = 20
RELEASE = "e8154fa"
W2V = [sys.executable, "-m", "w2vcli"]
QUESTIONS = datapath("questions-words.txt")
# The sections of the Google analogies that spelling cannot answer.
SEMANTIC = ("capital", "currency", "city", "family")
# A child's peak memory starts from its parent's, so a small process stands in between.
MEASURER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[2:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=open(sys.argv[1], "w"))
sys.exit(status)
"""


@dataclass
class Run:
    seconds: float
    megabytes: int
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output)


class Bench:
    def __init__(
        self,
        corpus: Path,
        folder: Path,
        quick: bool,
        questions: str = QUESTIONS,
        pairs: str | None = None,
        keep_peers: bool = False,
        events: str | None = None,
        since: str | None = None,
        graph: str | None = None,
        speeches: Path | None = None,
        collection: Path | None = None,
        labelled: Path | None = None,
        seeds: int = 3,
    ) -> None:
        self.events, self.since = events, since
        self.graph = graph
        self.speeches, self.collection, self.labelled = speeches, collection, labelled
        self.questions, self.pairs, self._keep_peers = questions, pairs, keep_peers
        self.folder, self.quick, self.corpus = folder.resolve(), quick, corpus.resolve()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.seeds = range(1, 2 if quick else seeds + 1)
        self.vectors, self.model = self.folder / "vectors.bin", self.folder / "model.w2v"
        if quick:
            with open(corpus, "rb") as text:
                start = text.read(corpus.stat().st_size // QUICK_SHARE).rpartition(b" ")[0]
            self.corpus = self.folder / "quick.txt"
            self.corpus.write_bytes(start + b"\n")

    def scaled(self, count: int) -> int:
        return count // QUICK_SHARE if self.quick else count

    def run(self, *command: object, stdin: str = os.devnull, **variables: str) -> Run:
        peak = self.folder / f"peak.{os.getpid()}"
        line = [sys.executable, "-S", "-I", "-c", MEASURER, str(peak), *map(str, command)]
        with open(stdin) as source:
            started = time.perf_counter()
            output = subprocess.check_output(line, stdin=source, env=os.environ | variables)
            seconds = time.perf_counter() - started
        size = int(peak.read_text()) * (1 if sys.platform == "darwin" else 1024)
        peak.unlink()
        return Run(seconds, round(size / 1e6), output.decode(errors="replace"))

    def w2v(self, *arguments: object) -> Run:
        return self.run(*W2V, *arguments, "--json", "--quiet")

    def training(self, options: str, corpus: Path | None = None) -> list[object]:
        """Returns the command that trains with the benchmark's settings and these further ones."""
        given = options.split()
        usual = {"--sample": 1e-4, "--threads": THREADS}
        common = [f"{flag}={value}" for flag, value in usual.items() if flag not in given]
        outputs = "--json", "--quiet", "-o", self.vectors
        return [*W2V, "train", corpus or self.corpus, *common, *outputs, *given]

    def train(self, options: str, corpus: Path | None = None) -> Run:
        return self.run(*self.training(options, corpus))

    def peer(self, name: str, measure: Callable[[], Row]) -> Row:
        """Measures a peer that takes minutes, or with --keep-peers recalls its last figures."""
        kept = self.folder / f"{name} on {self.corpus.name}.json"
        if not (self._keep_peers and kept.exists()):
            kept.write_text(json.dumps(measure()))
        return dict(json.loads(kept.read_text()))

    def environment(self, name: str, *requirements: str) -> Path:
        """Installs a peer in an environment of its own, and returns the folder of its programs."""
        scripts = self.folder / name / "bin"
        if not (done := scripts.parent / "installed").exists():
            subprocess.run([sys.executable, "-m", "venv", scripts.parent], check=True)
            subprocess.run([scripts / "pip", "install", "-q", *requirements], check=True)
            done.touch()
        return scripts

    def original(self, program: str) -> Path:
        """Builds the 2015 release with -Ofast -march=native."""
        return self.environment("original", "word2vec==0.11.1") / program

    def release(self) -> Path:
        """Builds the last release's `w2v` from this repository, in an environment of its own."""
        scripts, source = self.folder / f"release-{RELEASE}" / "bin", self.folder / "release.tar"
        if not (scripts / "w2v").exists():
            subprocess.run(
                ["git", "archive", "--prefix=w2vcli/", "-o", source, RELEASE], check=True
            )
            subprocess.run([sys.executable, "-m", "venv", scripts.parent], check=True)
            subprocess.run([scripts / "pip", "install", "-q", f"{source}[tables]"], check=True)
        return scripts / "w2v"

    def analogies(self, vectors: Path | None = None) -> Row:
        """Returns the accuracy over all sections, and over each kind that has any answered."""
        scored = self.w2v("analogy", vectors or self.vectors, "--questions", self.questions).json
        row = {"analogy %": 100 * scored["accuracy"]}
        for name, semantic in (("semantic %", True), ("syntactic %", False)):
            sections = [s for s in scored["sections"] if s["name"].startswith(SEMANTIC) == semantic]
            if answered := sum(section["answered"] for section in sections):
                row[name] = 100 * sum(section["correct"] for section in sections) / answered
        return row

    def analogy(self, vectors: Path | None = None) -> float:
        return float(self.analogies(vectors)["analogy %"])

    def scores(self) -> Row:
        pairs = {"WordSim": "wordsim353.tsv", "SimLex": "simlex999.txt"}
        pairs |= {"pairs": os.path.abspath(self.pairs)} if self.pairs else {}
        return self.analogies() | {
            name: self.w2v("similarity", self.vectors, "--pairs", datapath(file)).json["spearman"]
            for name, file in pairs.items()
        }

    def report(self, suite: str, rows: Iterable[Row]) -> None:
        """Prints a Markdown table as the rows arrive, and keeps them as JSON."""
        print(f"\n## {suite}")
        done: list[Row] = []
        for row in rows:
            if not done or row.keys() != done[-1].keys():
                print(f"\n| {' | '.join(row)} |\n{'|---' * len(row)}|")
            print(f"| {' | '.join(map(_shown, row.values()))} |", flush=True)
            done.append(row)
            (self.folder / f"{suite}.json").write_text(json.dumps(done, indent=1))


def _shown(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    if isinstance(value, float):
        return f"{value:.{3 if abs(value) < 1 else 2 if abs(value) < 10 else 1}f}"
    return str(value)
