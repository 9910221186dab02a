"""`word2phrase`: the original's phrase finder."""

import sys

from w2vcli.cli import exits
from w2vcli.cli.original.flags import READING, Flag, parse, print_usage, wants_usage
from w2vcli.config import limits
from w2vcli.config.run_options import MIN_COUNT
from w2vcli.corpus.phrases.passes import PhrasePass
from w2vcli.corpus.sources.files import find_sources
from w2vcli.errors import SettingsError
from w2vcli.files.outputs import check_outputs, write_file

FLAGS = {
    "-train": Flag(str, None, "The text to find phrases in"),
    "-output": Flag(str, None, "Where the text goes, with its phrases joined"),
    "-min-count": Flag(int, MIN_COUNT, "Ignore words that occur fewer times than this"),
    "-threshold": Flag(float, 100, "Join pairs that score above this"),
    "-debug": Flag(int, 2, "1 or more shows the counts"),
}


def program() -> None:
    """Runs `word2phrase`, which joins phrases in one pass over the text."""
    if wants_usage():
        example = "word2phrase -train text.txt -output phrases.txt -threshold 100"
        return print_usage("WORD2PHRASE tool (w2vcli)", FLAGS, example)
    flags = parse(FLAGS, sys.argv[1:])
    if not flags["-train"] or not flags["-output"]:
        raise SettingsError("both -train and -output are needed")
    if flags["-threshold"] < 0:
        raise SettingsError("-threshold must be at least 0")
    exits.tell(f"Starting training using file {flags['-train']}\n")
    sources = find_sources([flags["-train"]])
    check_outputs([flags["-output"]], [source.path for source in sources])
    found = PhrasePass(
        sources, READING, flags["-threshold"], flags["-min-count"], limits.usable_cpus()
    )
    if flags["-debug"] > 0:
        exits.tell(
            f"\nVocab size (unigrams + bigrams): {found.frequent}\n"
            f"Words in train file: {found.tokens}\n"
        )
    return write_file(flags["-output"], found.text(leading_space=True))
