"""Ways to run the programs, and made-up data to run them on."""

import itertools
import json
import os
import pty
import re
import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import w2vcli
from tests import warm
from w2vcli._native.text.words import LINE_END
from w2vcli.api.shared.corpus_options import CorpusOptions
from w2vcli.api.shared.monitor import Monitor
from w2vcli.api.train import named_outputs, train_with
from w2vcli.config.objectives import BY_NAME as BY_OBJECTIVE
from w2vcli.config.reading_job import ReadingJob
from w2vcli.config.run_options import RunOptions
from w2vcli.config.settings import Settings
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import CountedCorpus
from w2vcli.corpus.graphs.columns import EdgeOptions
from w2vcli.corpus.graphs.edges import read_edges
from w2vcli.corpus.graphs.walks import WalkedCorpus
from w2vcli.corpus.sources.files import Source
from w2vcli.formats import model_file
from w2vcli.formats.load import load
from w2vcli.training.engine.reproducible import LaneTrainer
from w2vcli.training.engine.trainer import Trainer
from w2vcli.training.listener import Listener
from w2vcli.training.mpi.team import Team
from w2vcli.training.plan import make_plan
from w2vcli.training.request import Request
from w2vcli.training.run import worker_factory
from w2vcli.training.text import Text
from w2vcli.training.words import Words

ROOT = Path(__file__).parent.parent
SCRIPTS = Path(sys.executable).parent
W2V = [sys.executable, "-m", "w2vcli"]
THINGS, ROLES = 12, 4
# These predict words from windows. The contrastive objective has tests of its own.
OBJECTIVES = [name for name, traits in BY_OBJECTIVE.items() if not traits.compares_texts]


class Usual(str):
    """A flag that gives way, with its value, if a test gives the same flag."""


# Settings that learn the planted corpus in a moment, and give the same bytes each time.
QUICK = [*map(Usual, ["--size", "24", "--sample", "0", "--iter", "2", "--threads", "1"])]
KEYWORDS = {"size": 24, "sample": 0, "iter": 2, "threads": 1}


def as_strings(arguments):
    given = {str(one).replace("epochs", "iter") for one in arguments if type(one) is not Usual}
    replaced = [
        at
        for at, one in enumerate(arguments)
        if type(one) is Usual and one[0] == "-" and one in given
    ]
    return [str(one) for at, one in enumerate(arguments) if not {at, at - 1} & set(replaced)]


def run(command, *arguments, status=0, stdin=b"", env=None, limit=None):
    """Runs a program, and checks its exit status and that it did not crash.

    Give an `env`, even an empty one, for a `w2v` that starts from nothing."""
    arguments = as_strings(arguments)
    stdin = stdin.encode() if isinstance(stdin, str) else stdin
    if command is W2V and env is None and not limit:
        done = warm.run(arguments, stdin)
    else:
        done = subprocess.run(
            [*command, *arguments],
            input=stdin,
            capture_output=True,
            env=os.environ | (env or {}),
            preexec_fn=limit and (lambda: resource.setrlimit(limit[0], (limit[1], limit[1]))),
            timeout=warm.SECONDS,
        )
    done.out = done.stdout.decode(errors="surrogateescape")
    done.err = done.stderr.decode(errors="replace")
    assert "Traceback" not in done.err and "Error: unexpected" not in done.err, done.err
    assert done.returncode == status or (status is None and done.returncode), done.err
    return done


def w2v(*arguments, **options):
    return run(W2V, *arguments, **options)


def w2v_json(*arguments, **options):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(w2v(*arguments, "--json", **options).out, parse_constant=refuse)


def refusal(*arguments, status=1, **options):
    """The error message of a command that must fail."""
    return w2v(*arguments, status=status, **options).err


def script(name, *arguments, **options):
    return run([str(SCRIPTS / name)], *arguments, **options)


def start(*arguments, command=W2V):
    return subprocess.Popen([*command, *as_strings(arguments)], stderr=subprocess.PIPE, text=True)


def on_a_terminal(*arguments, typed=b"", command=W2V):
    """All that a terminal is sent. The first prompt gets `typed`, and the next Ctrl-D."""
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [*command, *as_strings(arguments)], stdin=theirs, stdout=theirs, stderr=theirs
    )
    os.close(theirs)
    shown = b""
    try:
        while chunk := os.read(ours, 4096):
            shown += chunk
            if shown.endswith((b"> ", b"break): ")):
                os.write(ours, typed or b"\x04")
                typed = b""
    except OSError:  # the other end has closed
        pass
    os.close(ours)
    assert process.wait() == 0
    return shown.decode()


def wait_for(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.002)


def write(name, content):
    path = Path(name)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def files_here():
    return sorted(os.listdir())


def trained(path, threads=1, update=None, **settings):
    options = {"size": 24, "sample": 0, "epochs": 2, "min_count": 1, "tokenize": "whitespace"}
    if update != "tiles" and BY_OBJECTIVE[settings.get("objective", "negative")].noise:
        options["noise_sharing"] = 1
    return w2vcli.train(path, threads=threads, update=update, **options | settings)._model


def train_watched(monitor, corpus, output=None, threads=1, **options):
    """Trains with a monitor of the test's own, which may stop the run."""
    outputs = named_outputs(output, None, False)
    return train_with(monitor(quiet=True), Team(), threads, corpus, outputs, options)


class Impatient(Monitor):
    """Stops a run as soon as it can be stopped."""

    def wants_stop(self):
        return True


def model_bytes(trained):
    return b"".join(model_file.encode(trained._model))


def model_in(path):
    return load(str(path)).model


def sentences_of(corpus, threads=2, remembered=None, hold_out_last=False, **options):
    """The corpus as the reader gives it to training."""
    given = CorpusOptions(options)
    sources, cache = given.sources(corpus), IdCache()
    reading = given.reading(remembered, sources, hold_out_last=hold_out_last)
    counted = CountedCorpus(sources, reading, threads, cache)
    counted.renumber()
    words = counted.counts.words_at(np.arange(len(counted.counts.table)))
    lines = itertools.groupby(cache.read(0, cache.length).tolist(), lambda id: id < len(words))
    return [[words[id] for id in line] for is_text, line in lines if is_text]


def leak_outcome(model, corpus, **options):
    """What `evaluate` makes of a model that may have seen the answers."""
    try:
        verdict = w2vcli.evaluate(model, corpus, keep_seen=False, **options).verdict
    except w2vcli.W2VError as error:
        assert "has seen the answers" in str(error)
        return "refused"
    return "unknown" if "cannot tell" in verdict else "clean"


def walks_of(edges, threads=2, epoch=0, share=slice(None), reading=None, **settings):
    """An epoch's walks, as training reads them."""
    given, cache = CorpusOptions(reading or {}), IdCache()
    settings = Settings(graph=True, **settings)
    listed = read_edges(given.sources(edges), EdgeOptions(settings), given.edge_reading(None), 2)
    corpus = WalkedCorpus(listed, settings, threads, cache, share)
    words = corpus.counts.vocabulary(0).words
    corpus.renumber(words)
    corpus.start_epoch(epoch)
    lines = itertools.groupby(cache.read(0, cache.length).tolist(), LINE_END.__ne__)
    return [[words[id] for id in line] for is_walk, line in lines if is_walk]


def communities(groups=4, each=30, seed=0):
    """The edges of a graph whose nodes g<group>_<number> mostly link within their group."""
    random = np.random.default_rng(seed)
    nodes = [(group, number) for group in range(groups) for number in range(each)]
    pairs = itertools.combinations(nodes, 2)
    linked = (
        pair for pair in pairs if random.random() < (0.3 if pair[0][0] == pair[1][0] else 0.01)
    )
    return [tuple(f"g{group}_{number}" for group, number in pair) for pair in linked]


def make_trainer(text, threads=1, min_count=1, lanes=False, update="blocks", **settings):
    cache, settings = IdCache(), Settings(**{"size": 1, "sample": 0, "optimizer": "sgd"} | settings)
    corpus = CountedCorpus([Source(str(write("c.txt", text)))], ReadingJob(), 1, cache)
    vocabulary = corpus.counts.vocabulary(min_count)
    corpus.renumber(vocabulary.words)
    options = RunOptions(update=update, reproducible=lanes)
    request = Request(
        [], settings, ReadingJob(), threads, options, chosen=frozenset(vars(settings))
    )
    read = Text(
        cache,
        cache,
        ReadingJob(),
        Words(vocabulary, vocabulary, int(vocabulary.counts.sum())),
        [],
        None,
    )
    plan = make_plan(request, read, Listener(), Team())
    kind = LaneTrainer if lanes else Trainer
    trainer = kind(worker_factory(plan, Team()), plan.schedule, threads)
    trainer.cache = cache
    return trainer


def randomize_weights(trainer):
    """Gives weights in fixed point values whose scores spread over the whole sigmoid."""
    random, weights = np.random.default_rng(0), trainer.weights
    for name, matrix in weights.matrices.items():
        values = random.normal(0, 1.3 / matrix.shape[1] ** 0.25, matrix.shape).clip(-3, 3)
        weights.put(name, slice(None), np.float32(values))


def numbered(tokens, line):
    return "".join(f"{n}" + ("\n" if n % line == line - 1 else " ") for n in range(tokens))


def planted_text(lines=12_000, things=range(THINGS), seed=0):
    """Each word w<thing>_<role> occurs among the markers of its thing and of its role."""
    random = np.random.default_rng(seed)
    text = []
    for thing, role in zip(random.choice(things, lines), random.choice(ROLES, lines), strict=True):
        a, b, c, d = random.integers(3, size=4)
        text.append(f"t{thing}_{a} r{role}_{b} w{thing}_{role} r{role}_{c} t{thing}_{d}\n")
    return "".join(text)


def with_real_words(planted):
    """Gives some of a planted text's words the names that the manual's examples ask for."""
    names = {"w0_0": "man", "w0_1": "king", "w1_0": "woman", "w1_1": "queen"}
    names |= {"w1_2": "nurse", "w1_3": "home", "w0_2": "engineer", "w0_3": "machine"}
    return re.sub(r"w[01]_[0-3]\b", lambda word: names[word[0]], planted)


def planted_questions(things=range(THINGS)):
    lines = []
    for first, second in itertools.permutations(range(ROLES), 2):
        lines.append(f": role{first}-role{second}\n")
        for one, other in itertools.pairwise(things):
            lines.append(f"w{one}_{first} w{one}_{second} w{other}_{first} w{other}_{second}\n")
    return "".join(lines)


def toy_pairs(words=16, lines=150_000):
    """Lines of two words with skewed frequencies, and their exact pair counts."""
    random = np.random.default_rng(1)
    frequency = 1 / np.arange(2, words + 2)
    affinity = random.normal(0, 0.5, (words, words))
    joint = np.outer(frequency, frequency) * np.exp(affinity + affinity.T)
    drawn = random.choice(words * words, lines, p=joint.ravel() / joint.sum())
    counts = np.bincount(drawn, minlength=words * words).reshape(words, words)
    return "".join(f"{cell // words} {cell % words}\n" for cell in drawn), counts + counts.T


def zipf_text(tokens, words, seed=0, line=20):
    ids = np.random.default_rng(seed).zipf(1.2, tokens) % words
    return "".join(f"w{id}" + ("\n" if at % line == 0 else " ") for at, id in enumerate(ids, 1))


STEMS = ["walk", "grün", "jump", "dřev", "свет", "blink", "fahr", "mesto", "plov", "kürz"]
ENDINGS = ["ing", "ěte", "ами", "os"]


def inflected_text(lines=8_000, left_out=(("walk", "ами"), ("grün", "ing"))):
    """As planted_text, but a word is spelled by its stem and its ending. Some never occur."""
    random, text = np.random.default_rng(0), []
    for stem, ending in zip(random.choice(10, lines), random.choice(4, lines), strict=True):
        a, b, c, d = random.integers(3, size=4)
        if (STEMS[stem], ENDINGS[ending]) not in left_out:
            word = STEMS[stem] + ENDINGS[ending]
            text.append(f"{a}{stem}t {b}{ending}r {word} {c}{ending}r {d}{stem}t\n")
    return "".join(text)


def sessions(users=1500, items=60, seed=0):
    """Walks in which an item is mostly followed by one of the next three."""
    random = np.random.default_rng(seed)
    for length in random.integers(1, 9, users):
        steps = random.choice([1, 2, 3, 17, 29], length, p=[0.5, 0.25, 0.15, 0.05, 0.05])
        yield [f"i{item}" for item in (random.zipf(1.5) + steps.cumsum()) % items]


def as_text(sentences):
    return "".join(" ".join(sentence) + "\n" for sentence in sentences)
