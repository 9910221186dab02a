"""The vector loading, prompt and result table that the drop-in query programs share."""

import sys
from collections.abc import Iterator

from w2vcli.analysis.top_k import Ranking
from w2vcli.cli.original.flags import wants_usage
from w2vcli.config.reading import RAW_BYTES
from w2vcli.formats.load import load
from w2vcli.formats.text import BLANKS
from w2vcli.model.vectors import Vectors, normalize
from w2vcli.model.vocabulary import decode_word, encode_word

ROWS = 40


def open_vectors(usage: str) -> Vectors | None:
    """Loads the file that the first argument names, and scales its vectors to length 1.

    If the user asked for help or gave no arguments, prints `usage` and returns None.
    """
    if wants_usage():
        print(f"Usage: {usage}\nwhere FILE holds word vectors, in any format that w2v reads")
        return None
    vectors = load(sys.argv[1], RAW_BYTES, inputs_only=True)
    normalize(vectors.matrix)
    return vectors


def queries(prompt: str) -> Iterator[list[str]]:
    """Yields the words of each line, until EXIT or the end of the input."""
    while True:
        print(f"Enter {prompt} (EXIT to break): ", end="", flush=True)
        typed = sys.stdin.buffer.readline()
        line = decode_word(typed).strip(" \t\r\n\ufeff")
        if not typed or line == "EXIT":
            return
        yield BLANKS.split(line)


def look_up(unit: Vectors, words: list[str], unknown: int) -> list[int] | None:
    """Prints and returns the row number of each word in `unit`, the normalized vectors.

    At the first out-of-vocabulary word, prints `unknown` as the position and returns None. The
    original `distance` prints -1 there, and `word-analogy` prints 0.
    """
    for word in words:
        print(f"\nWord: {word}  Position in vocabulary: {unit.index.get(word, unknown)}")
        if word not in unit.index:
            print("Out of dictionary word!")
            return None
    return [unit.index[word] for word in words]


def print_ranking(heading: str, ranking: Ranking, floor: float) -> None:
    """Prints a table of exactly 40 rows, as the original does.

    Only the words that score above `floor` are listed. The remaining rows have no word, and show
    `floor` as their score.
    """
    print(f"\n{'Word':>50}{heading:>22}\n{'-' * 72}")
    rows = [row for row in ranking if row[1] > floor]
    for word, score in rows + [("", floor)] * (ROWS - len(rows)):
        print(f"{decode_word(encode_word(word).rjust(50))}\t\t{score:f}")  # C pads by bytes.
