"""`word2vec`: the original's training program."""

import re
import sys
from contextlib import suppress
from typing import Any

import numpy as np

from w2vcli.analysis.queries.clusters import k_means
from w2vcli.cli import exits
from w2vcli.cli.original.flags import READING, Flag, parse, print_usage, wants_usage
from w2vcli.config import limits
from w2vcli.config.reading import RAW_BYTES
from w2vcli.config.run_options import MIN_COUNT, RunOptions
from w2vcli.config.settings import Settings
from w2vcli.corpus.counting import CountedCorpus
from w2vcli.corpus.sources.files import find_sources
from w2vcli.errors import SettingsError
from w2vcli.files.outputs import check_outputs, write_file
from w2vcli.formats.save import Output, save_vectors
from w2vcli.formats.vocabulary import read_vocabulary, word_number_lines, write_vocabulary
from w2vcli.model.model import Model
from w2vcli.model.vectors import Vectors
from w2vcli.model.vocabulary import SENTENCE_MARK, Vocabulary
from w2vcli.training.listener import Listener, Progress
from w2vcli.training.mpi.team import Team
from w2vcli.training.plan import make_plan
from w2vcli.training.request import Request
from w2vcli.training.run import run
from w2vcli.training.text import read

FLAGS = {
    "-train": Flag(str, None, "The text to train on"),
    "-output": Flag(
        str, None, "The file for the vectors or classes; if omitted, nothing is trained"
    ),
    "-size": Flag(int, Settings.size, "The number of dimensions of a vector"),
    "-window": Flag(int, Settings.window, "Context words on each side, at most"),
    "-sample": Flag(float, Settings.sample, "Thin out words more frequent than this; 0 keeps all"),
    "-hs": Flag(int, 0, "1 adds hierarchical softmax"),
    "-negative": Flag(int, Settings.negative, "Noise words for each prediction; 0 for none"),
    "-threads": Flag(int, 12, "Threads, though never more than there are CPUs"),
    "-iter": Flag(int, Settings.epochs, "Passes over the text"),
    "-min-count": Flag(int, MIN_COUNT, "Ignore words that occur fewer times than this"),
    "-alpha": Flag(
        float, None, "The initial learning rate; default is 0.05 for CBOW, 0.025 for skip-gram"
    ),
    "-classes": Flag(int, 0, "Write this many word classes in place of vectors"),
    "-debug": Flag(int, 2, "1 shows the vocabulary's size, 2 also progress"),
    "-binary": Flag(int, 0, "1 writes binary vectors"),
    "-save-vocab": Flag(str, None, "Write the vocabulary here"),
    "-read-vocab": Flag(str, None, "Use this vocabulary in place of counting"),
    "-cbow": Flag(int, 1, "1 for CBOW, 0 for skip-gram"),
}
PROGRESS_STEP = 0.001


class Messages(Listener):
    """Prints the original's vocabulary and progress messages, and writes any -save-vocab file."""

    def __init__(self, flags: dict[str, Any], threads: int) -> None:
        self._flags = flags
        self._threads = threads
        self._shown = -1.0

    def on_vocabulary(self, vocabulary: Vocabulary, tokens: int) -> None:
        if self._flags["-debug"] > 0:
            total = vocabulary.counts.sum() + vocabulary.lines
            exits.tell(f"Vocab size: {len(vocabulary) + 1}\nWords in train file: {total}\n")
        if self._flags["-save-vocab"]:
            with suppress(BrokenPipeError):  # Training continues even if this pipe is closed.
                write_vocabulary(self._flags["-save-vocab"], vocabulary)

    def on_progress(self, progress: Progress) -> None:
        if self._flags["-debug"] > 1 and progress.share - self._shown >= PROGRESS_STEP:
            self._shown = progress.share
            exits.tell(
                f"\rAlpha: {progress.alpha:f}  Progress: {progress.share:.2%}  Words/thread/sec: "
                f"{progress.words_per_second / self._threads / 1000:.2f}k  "
            )


def program() -> None:
    """Runs `word2vec`. Without -output, it only builds the vocabulary, as the original does."""
    if wants_usage():
        example = "word2vec -train data.txt -output vec.bin -size 200 -sample 1e-4 -binary 1"
        return print_usage("WORD VECTOR estimation toolkit (w2vcli)", FLAGS, example)
    flags = parse(FLAGS, sys.argv[1:])
    settings = _settings(flags)
    exits.tell(f"Starting training using file {flags['-train']}\n")
    sources = find_sources([flags["-train"]])
    # Saving the vocabulary over the one that was read is harmless, and scripts do it.
    outputs = [*filter(None, [flags["-output"], flags["-save-vocab"]])]
    check_outputs(outputs, [source.path for source in sources])
    threads = min(flags["-threads"], limits.usable_cpus())
    vocabulary, min_count = None, max(flags["-min-count"], 0)
    if flags["-read-vocab"]:
        check_outputs([*filter(None, [flags["-output"]])], [flags["-read-vocab"]])
        vocabulary = read_vocabulary(flags["-read-vocab"], RAW_BYTES).cut(min_count, None)
    messages, team = Messages(flags, threads), Team()
    if not flags["-output"]:
        if vocabulary is None:
            counts = CountedCorpus(sources, READING, threads).counts
            vocabulary = counts.require_vocabulary(min_count, None)
        return messages.on_vocabulary(vocabulary, 0)
    options, chosen = RunOptions(min_count), frozenset(["sample"])
    request = Request(
        sources, settings, READING, threads, options, chosen=chosen, vocabulary=vocabulary
    )
    with read(request, messages, team) as text:
        model = run(make_plan(request, text, messages, team), messages, team).model
    return _write(flags, _with_sentence_mark(model))


def _settings(flags: dict[str, Any]) -> Settings:
    if not flags["-train"]:
        raise SettingsError("-train is missing; name the text to train on")
    if flags["-threads"] < 1 or flags["-classes"] < 0:
        raise SettingsError("-threads must be at least 1, and -classes at least 0")
    negative = max(flags["-negative"], 0)
    if not flags["-hs"] and not negative:
        raise SettingsError("-negative 0 needs -hs 1, or nothing would be trained")
    return Settings(
        cbow=bool(flags["-cbow"]),
        objective=("hs+negative" if negative else "hs") if flags["-hs"] else "negative",
        size=flags["-size"],
        window=flags["-window"],
        negative=negative,
        sample=max(flags["-sample"], 0),
        epochs=flags["-iter"],
        alpha=flags["-alpha"],
    )


def _with_sentence_mark(model: Model) -> Vectors:
    """Returns the input vectors with </s> added as row 0, where the original has it.

    The row gets random values and not zeros, because the original's query programs divide each row
    by its length.
    """
    size = model.settings.size
    mark = (np.random.default_rng(1).random((1, size), np.float32) - 0.5) / size
    return Vectors([SENTENCE_MARK, *model.words], np.concatenate([mark, model.inputs]))


def _write(flags: dict[str, Any], vectors: Vectors) -> None:
    if flags["-classes"]:
        labels = k_means(vectors.matrix, flags["-classes"])
        write_file(flags["-output"], word_number_lines(vectors.words, labels))
    else:
        output = Output(flags["-output"], "bin" if flags["-binary"] else "text")
        save_vectors(output, vectors, fixed_decimals=True)


def reword(message: str) -> str:
    """Rewrites `w2v` flags in a message as this program's flags: --size becomes -size."""
    return re.sub(r"-(-[a-z-]+)", lambda flag: flag[1] if flag[1] in FLAGS else flag[0], message)
