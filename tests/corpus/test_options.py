"""Each field of `Reading` is offered, stored, inherited and checked as its description says."""

import click
import pandas as pd
import pytest

import w2vcli
from tests.support import KEYWORDS, model_in, planted_text, write
from w2vcli.api.shared.corpus_options import CorpusOptions
from w2vcli.cli.main import w2v
from w2vcli.config.options import options_of
from w2vcli.config.reading import SHARED_OPTIONS, Reading

OPTIONS = options_of(Reading)
EVENTS = {"field": "item", "group_by": "user", "order_by": "none"}
# For each stored option: a value, another value, and the options that it needs.
EXAMPLES = {
    "lowercase": (True, False, {}),
    "tokenize": ("words", "whitespace", {}),
    "separator": (" ", "_", {}),
    "paragraphs": (True, False, {}),
    "unicode": ("nfc", "nfkc", {}),
    "language": ("tr", "az", {"lowercase": True}),
    "phrases": ("one.tsv", "other.tsv", {}),
    "exclude": (["r0_0"], ["r0_0", "r0_1"], {}),
    "field": ("item", "time", {"group_by": "user", "order_by": "none"}),
    "group_by": ("user", "time", {"field": "item", "order_by": "none"}),
    "order_by": ("time", "user", {"field": "item", "group_by": "user"}),
    "order_format": ("text", "%M", EVENTS | {"order_by": "time"}),
    "session_gap": ("10", "30", EVENTS | {"order_by": "time"}),
    "columns": ("user,item,time", "item,user,time", EVENTS),
}


def test_every_stored_option_has_an_example():
    assert set(options_of(Reading, "stored")) == set(EXAMPLES)


@pytest.mark.parametrize("command", ["train", "build-vocab", "embed", "evaluate", "diagnose"])
def test_every_option_has_a_flag(command):
    flags = {flag for p in w2v.get_command(click.Context(w2v), command).params for flag in p.opts}
    offered = OPTIONS if command in ("train", "build-vocab") else SHARED_OPTIONS
    assert {"--" + name.replace("_", "-") for name in offered} <= flags


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_stored_option_is_kept_inherited_and_checked_on_resume(name):
    value, other, needed = EXAMPLES[name]
    corpus = write("c.txt", planted_text(300))
    if OPTIONS[name].metadata.get("layout"):
        events = [(f"u{n % 50}", f"i{n % 7}", n % 40) for n in range(900)]
        corpus = "c.csv"
        pd.DataFrame(events, columns=["user", "item", "time"]).to_csv(corpus, index=False)
    if name == "phrases":
        for table, threshold in ((value, 1), (other, 3)):
            w2vcli.phrases(corpus, "joined.txt", threshold=threshold, scores=table)
    common = KEYWORDS | needed | {"checkpoint": "run.w2v"}

    w2vcli.train(corpus, "first.w2v", **common, **{name: value})
    given = getattr(CorpusOptions(needed | {name: value}).reading(), name)
    assert given != OPTIONS[name].default
    assert getattr(model_in("first.w2v").reading, name) == given

    w2vcli.train(corpus, "second.w2v", from_="first.w2v", **KEYWORDS)
    assert getattr(model_in("second.w2v").reading, name) == given

    with pytest.raises(w2vcli.W2VError, match=name):
        w2vcli.train(corpus, **common, **{name: other})


@pytest.mark.parametrize("name", ["unicode", "paragraphs", "separator", "lowercase"])
def test_an_option_that_is_added_on_resume_is_named(name, corpus):
    w2vcli.train(corpus, checkpoint="run.w2v", **KEYWORDS)
    with pytest.raises(w2vcli.W2VError, match=f"`{name}` was"):
        w2vcli.train(corpus, checkpoint="run.w2v", **KEYWORDS, **{name: EXAMPLES[name][0]})
