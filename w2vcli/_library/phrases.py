import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from w2vcli import _checks
from w2vcli._escapes import cell
from w2vcli._library import keywords
from w2vcli._library.keywords import Unpack
from w2vcli._library.paths import Path, paths_among
from w2vcli._library.status import Status, status_for
from w2vcli._library.threads import thread_count
from w2vcli.corpus._kinds import Corpus, sources_of
from w2vcli.corpus.phrases import Phrase, PhrasePass, join_phrases
from w2vcli.errors import SettingsError
from w2vcli.files.writing import check_outputs, write_files
from w2vcli.settings import MIN_COUNT, PHRASE_THRESHOLD, ReadingKeywords


@dataclass
class Pass:
    threshold: float
    phrases: list[Phrase]  # best first

    @property
    def joined(self) -> int:
        return sum(phrase.joined for phrase in self.phrases)


@keywords.listing(ReadingKeywords)
def phrases(
    corpus: Corpus,
    output: Path,
    *,
    threshold: float | Iterable[float] = PHRASE_THRESHOLD,
    min_count: int = MIN_COUNT,
    scores: Path | None = None,
    threads: int | None = None,
    progress: bool | Status = False,
    **options: Unpack[ReadingKeywords],
) -> list[Pass]:
    """Writes the corpus with its frequent pairs joined, as new_york. Each threshold is a pass."""
    keywords.refuse_unknown(phrases, options)
    keywords.check_cut(min_count, None)
    listed = threshold if isinstance(threshold, Iterable) else [threshold]
    if not (thresholds := [_checks.amount("threshold", value) for value in listed]):
        raise SettingsError("`threshold` needs at least one number")
    reading, threads = keywords.reading_from(options), thread_count(threads)
    sources, status = sources_of(corpus, options.get("tokenize")), status_for(progress)
    check_outputs(paths_among(output, scores), paths_among(*(source.path for source in sources)))
    passes: list[Pass] = []

    def on_pass(finished: PhrasePass) -> None:
        passes.append(last := Pass(thresholds[len(passes)], finished.phrases()))
        status.line(
            f"pass {len(passes)}: joined {len(last.phrases):,} phrases, {last.joined:,} times"
        )

    text = join_phrases(sources, reading, thresholds, min_count, threads, on_pass)
    tables = {path: _table(passes) for path in paths_among(scores)}  # read after the text
    write_files({os.fspath(output): text, **tables})
    return passes


def _table(passes: list[Pass]) -> Iterator[bytes]:
    yield b"phrase\tscore\tcount\tjoined\tpass\n"
    for number, done in enumerate(passes, 1):
        for p in done.phrases:
            phrase = cell(f"{p.first}_{p.second}")
            yield f"{phrase}\t{p.score:.2f}\t{p.count}\t{p.joined}\t{number}\n".encode()
