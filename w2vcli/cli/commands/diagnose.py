import textwrap
from typing import Any

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import to_json
from w2vcli.cli.subcommand import is_stdout, subcommand

NAME_WIDTH, LINE_WIDTH = 20, 100


@subcommand("w2v diagnose model.w2v corpus.txt --report report.html")
@options.model
@options.corpus
@options.report
@options.corpus_options
def command(corpus: tuple[str, ...], as_json: bool, **keywords: Any) -> None:
    """Check how well a model fits its training corpus and the theory of word2vec.

    Prints the figures of each check, and a sentence that interprets them. CORPUS is tokenized as it
    was for training, unless you override that with options.
    """
    checks = w2vcli.diagnose(corpus=options.files(corpus), **keywords)
    if as_json:
        notes = {name: {"reading": c.reading, "note": c.note} for name, c in checks.items()}
        print(to_json({name: check.figures | notes[name] for name, check in checks.items()}))
    elif not is_stdout(keywords["report"]):
        indent = " " * NAME_WIDTH
        for name, check in checks.items():
            print(f"{name:<{NAME_WIDTH}}{check.summary()}")
            words = check.reading + (f" ({check.note})" if check.note else "")
            print(textwrap.fill(words, LINE_WIDTH, initial_indent=indent, subsequent_indent=indent))
