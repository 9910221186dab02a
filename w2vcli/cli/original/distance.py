"""`distance`: lists the words nearest to a word, or to the sum of several words."""

from w2vcli.analysis.queries.neighbors import near_sum
from w2vcli.cli.original import prompt


def program() -> None:
    """Runs `distance FILE`, which answers one query for each line of stdin."""
    if unit := prompt.open_vectors("distance <FILE>"):
        for words in prompt.queries("word or sentence"):
            if rows := prompt.look_up(unit, words, unknown=-1):
                ranking = near_sum(unit, rows, [], prompt.ROWS)
                prompt.print_ranking("Cosine distance", ranking, floor=-1)
