"""The library leaves the program that calls it as it was."""

import io
import signal
import sys
import typing
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import threadpoolctl

import w2vcli
from tests.support import KEYWORDS, planted_text, run, start, wait_for, write
from w2vcli.basics.parallel import matrix_threads

EVERYTHING = """
import os, signal, sys
import w2vcli
assert "numpy" not in sys.modules and "click" not in sys.modules
import matplotlib

def state():
    handlers = [signal.getsignal(number) for number in signal.valid_signals()]
    return dict(os.environ), handlers, dict(dict.items(matplotlib.rcParams))

before = state()
corpus, questions = sys.argv[1:]
model = w2vcli.train(corpus, "m.w2v", size=8, sample=0, checkpoint="c.w2v", log="log")
w2vcli.build_vocab(corpus, "vocab.txt"), w2vcli.phrases(corpus, "phrases.txt")
w2vcli.export("m.w2v", "v.bin", words=["w0_0"], threads=1), w2vcli.info("v.bin")
w2vcli.cluster(model, "classes.txt", classes=2, threads=1), w2vcli.plot(model, "w0_0", "map.png")
w2vcli.diagnose(model, corpus, report="report.html"), model.score_analogies(questions)
list(model.neighbor_table()), model.paraphrase("w0_0")
assert state() == before and "click" not in sys.modules
"""

INTERRUPTED = """
import signal, sys, w2vcli
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits none
try:
    w2vcli.train(sys.argv[1], size=24, sample=0, iter=200, threads=1, checkpoint="c.w2v", log="log")
except KeyboardInterrupt:
    sys.exit(7)
"""

# Epochs are so short here that most interrupts meet the starting or the ending of threads.
PESTERED = """
import faulthandler, random, signal, w2vcli
faulthandler.dump_traceback_later(60, exit=True)
options = dict(size=4, sample=0, min_count=1, threads=3)
w2vcli.train("c.txt", **options)
signal.signal(signal.SIGALRM, signal.default_int_handler)
random.seed(0)
interrupts = 0
for _ in range(400):
    try:
        signal.setitimer(signal.ITIMER_REAL, random.uniform(0.001, 0.01), 0.5)
        w2vcli.train("c.txt", iter=10**9, **options)
    except KeyboardInterrupt:
        signal.setitimer(signal.ITIMER_REAL, 0)
        interrupts += 1
print(interrupts)
"""


def test_it_prints_nothing_and_changes_nothing(corpus, questions, monkeypatch):
    monkeypatch.delenv("KMP_DUPLICATE_LIB_OK", raising=False)
    done = run([sys.executable, "-c", EVERYTHING], corpus, questions)
    assert done.out + done.err == "" and Path("report.html").exists()


def test_it_works_from_other_threads(corpus):
    with ThreadPoolExecutor(3) as pool:
        models = list(pool.map(lambda _: w2vcli.train(corpus, **KEYWORDS), range(3)))
    expected = w2vcli.train(corpus, **KEYWORDS).matrix
    assert all((model.matrix == expected).all() for model in models)


def test_calls_that_overlap_put_numpys_threads_back():
    def counts():
        return [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]

    before, first, second = counts(), matrix_threads(3), matrix_threads(5)
    with ThreadPoolExecutor(1) as other_thread:
        other_thread.submit(first.__enter__).result(), second.__enter__()
        assert 5 in counts()
        other_thread.submit(first.__exit__, None, None, None).result()
        second.__exit__(None, None, None)
        assert counts() == before


def test_ctrl_c_saves_the_checkpoint_and_the_run_resumes_exactly(corpus):
    process = start(corpus, command=[sys.executable, "-c", INTERRUPTED])
    wait_for(Path("log").exists, process)
    process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=60)[1], process.returncode) == ("", 7)
    assert w2vcli.info("c.w2v")["checkpoint"]["epochs_done"] < 200
    keywords = KEYWORDS | {"iter": 200}
    resumed = w2vcli.train(corpus, checkpoint="c.w2v", **keywords)
    assert (resumed.matrix == w2vcli.train(corpus, **keywords).matrix).all()


def test_ctrl_c_at_any_moment_never_hangs_the_program():
    write("c.txt", planted_text(20))
    assert run([sys.executable, "-c", PESTERED]).out == "400\n"


def test_ctrl_c_in_a_callback_saves_too(corpus):
    def interrupt(epoch):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        w2vcli.train(corpus, checkpoint="c.w2v", callback=interrupt, **KEYWORDS)
    assert w2vcli.info("c.w2v")["checkpoint"] == {"epochs_done": 1}


@pytest.mark.parametrize("place", ["terminal", "notebook", "log"])
def test_progress_is_a_bar_where_one_can_be_redrawn(corpus, place, monkeypatch):
    class Stream(io.StringIO):
        __module__ = "ipykernel.iostream" if place == "notebook" else "io"

        def isatty(self):
            return place == "terminal"

    monkeypatch.setattr(sys, "stderr", Stream())
    monkeypatch.setattr("w2vcli.api.shared.progress.REDRAW_SECONDS", 0)
    w2vcli.train(corpus, progress=True, **KEYWORDS)
    shown = sys.stderr.getvalue()
    assert "epoch 2/2: loss" in shown
    assert ("\r" in shown and "%" in shown) == (place != "log")
    assert "\x1b" not in shown


def test_all_that_is_offered_is_typed_and_documented():
    assert set(w2vcli.__all__) <= set(dir(w2vcli))
    offered = [getattr(w2vcli, name) for name in w2vcli.__all__]
    classes = vars(w2vcli.WordVectors) | vars(w2vcli.TrainedModel)
    offered += [member for name, member in classes.items() if name[0] != "_" and callable(member)]
    for thing in offered:
        assert thing.__doc__, thing
        assert isinstance(thing, type) or "return" in typing.get_type_hints(thing)
