"""Queries in a batch: one that fails is reported, and the rest go on."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from w2vcli.errors import W2VError, warn

Query = TypeVar("Query")
Result = TypeVar("Result")


def each_answer(
    queries: Iterable[Query], answer: Callable[[Query], Result], tell: Callable[[str], None]
) -> Iterator[Result]:
    """It is an error if all of them fail."""
    asked = answered = 0
    for query in queries:
        asked += 1
        try:
            result = answer(query)
        except W2VError as error:
            warn(str(error))
        else:
            answered += 1
            yield result
    if answered < asked:
        summary = f"answered {answered} of {asked} queries"
        if not answered:
            raise W2VError(summary)
        tell(summary)
