"""Steps that depend on a token's neighbours: joining phrases, and holding out last tokens."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from w2vcli._native.text.joining import Joiner
from w2vcli.basics.parallel import ordered_map
from w2vcli.config.reading import Reading
from w2vcli.corpus.sources.files import Tokens
from w2vcli.corpus.text.passages import Passage
from w2vcli.corpus.text.scanner import per_thread, warn_of_overlong
from w2vcli.model.vocabulary import encode_word


def rewritten(
    passages: Iterable[Passage | Tokens], reading: Reading, threads: int
) -> Iterator[Tokens]:
    scanners, own = per_thread(reading)
    texts = ordered_map(lambda passage: own().cut(passage), passages, threads)
    for phrases in reading.phrases:
        texts = _with_phrases(texts, phrases)
    yield from map(Tokens, _without_last(texts) if reading.hold_out_last else texts)
    warn_of_overlong(scanners)


def _with_phrases(texts: Iterable[bytes], phrases: Sequence[str]) -> Iterator[bytes]:
    joiner = Joiner(list(map(encode_word, phrases)))
    rest = b""
    for text in chain(texts, [None]):
        run = bytearray(rest + (text or b""))
        decided = joiner.join(run, text is None)
        yield bytes(run[:decided])
        rest = bytes(run[decided:])


def _without_last(texts: Iterable[bytes]) -> Iterator[bytes]:
    """Drops each line's last token. A passage's last token waits, as its line may go on."""

    def last_start(line: bytes) -> int:
        return line.rfind(b"\0", 0, -1) + 1

    held = b""
    for text in texts:
        lines = (held + text).split(b"\n")
        held = lines[-1][last_start(lines[-1]) :]
        yield b"\n".join([line[: last_start(line)] for line in lines])
