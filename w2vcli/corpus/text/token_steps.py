"""Steps that rewrite a corpus after it is tokenized.

The steps join known phrases (`phrases`), drop tokens (`exclude`), and hold out the last event of
each sentence (`hold_out_last`).
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from w2vcli._native.text.joining import Joiner
from w2vcli.basics.parallel import ordered_map
from w2vcli.config.reading import Reading
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.events.moments import without_last_moments
from w2vcli.corpus.sources.files import Tokens
from w2vcli.corpus.text.passages import Passage
from w2vcli.corpus.text.scanner import per_thread, warn_of_overlong
from w2vcli.corpus.text.tokenizers import as_token
from w2vcli.model.vocabulary import encode_word
from w2vcli.model.whole_floats import other_spelling


def rewritten(
    passages: Iterable[Passage | Tokens], reading: ReadingJob, threads: int
) -> Iterator[Tokens]:
    """Tokenizes the passages, and yields the tokens after the steps that `reading` asks for.

    Phrases are joined before tokens are excluded, so a phrase may contain an excluded token.
    """
    excluded = excluded_tokens(reading)
    texts = _cut(passages, reading, () if reading.phrases else excluded, threads)
    for phrases in reading.phrases:
        texts = _with_phrases(texts, phrases)
    if reading.phrases and excluded:
        texts = _cut(map(Tokens, texts), reading.for_tokens(), excluded, threads)
    return map(Tokens, without_last_moments(texts) if reading.hold_out_last else texts)


def excluded_tokens(reading: Reading) -> list[str]:
    """Returns the tokens of `exclude`, normalised in the same way as the corpus's tokens.

    With `group_by` or `separator`, a whole number is excluded in both spellings, 7 and 7.0.
    """
    tokens = [as_token(word, reading) for word in reading.exclude]
    if reading.group_by or reading.separator:
        tokens += filter(None, list(map(other_spelling, tokens)))
    return [token for token in tokens if token and "\n" not in token]


def _cut(
    passages: Iterable[Passage | Tokens], reading: ReadingJob, excluded: Sequence[str], threads: int
) -> Iterator[bytes]:
    scanners, own = per_thread(reading, excluded)
    yield from ordered_map(lambda passage: own().cut(passage), passages, threads)
    warn_of_overlong(scanner.table for scanner in scanners.values())


def _with_phrases(texts: Iterable[bytes], phrases: Sequence[str]) -> Iterator[bytes]:
    joiner = Joiner(list(map(encode_word, phrases)))
    rest = b""
    for text in chain(texts, [None]):
        run = bytearray(rest + (text or b""))
        decided = joiner.join(run, text is None)
        yield bytes(run[:decided])
        rest = bytes(run[decided:])
