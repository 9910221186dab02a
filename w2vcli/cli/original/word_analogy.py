"""`word-analogy`: A is to B as C is to what?"""

from w2vcli.analysis.queries.neighbors import near_sum
from w2vcli.cli.original import prompt


def program() -> None:
    """Runs `word-analogy FILE`, which answers one query for each line of stdin."""
    if not (unit := prompt.open_vectors("word-analogy <FILE>")):
        return
    for words in prompt.queries("three words"):
        if len(words) < 3:
            print(
                f"Only {len(words)} words were entered.. "
                "three words are needed at the input to perform the calculation"
            )
        elif rows := prompt.look_up(unit, words, unknown=0):
            # Any words after the third do not affect the query, but are left out of the results.
            ranking = near_sum(unit, rows[1:3], rows[:1], prompt.ROWS + len(rows))
            ranking = [row for row in ranking if row[0] not in words][: prompt.ROWS]
            prompt.print_ranking("Distance", ranking, floor=0)
