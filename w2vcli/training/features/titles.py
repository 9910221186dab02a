"""Splits the values of a column of free text into words."""

import numpy as np

from w2vcli._native.text.words import LINE_END
from w2vcli.basics.arrays import row_slices
from w2vcli.basics.csr import CSR
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.text.scanner import Scanner
from w2vcli.corpus.text.tokenizers import HAN

# Chinese word segmentation is used only if over this share of the values have Chinese characters.
CHINESE_SHARE = 0.1
VALUES_AT_ONCE = 1 << 12


def words_in(values: list[str]) -> CSR:
    """Returns a list of word ids for each value. Words that differ only in case get the same id."""
    is_chinese = sum(bool(HAN.search(value)) for value in values) > CHINESE_SHARE * len(values)
    tokenize = "chinese" if is_chinese else "prose"
    scanner = Scanner(ReadingJob(tokenize=tokenize, lowercase=True, by_record=True))
    parts = []
    for some in row_slices(len(values), 1, VALUES_AT_ONCE):
        # Each value becomes one line.
        text = "".join(" ".join(value.split()) + "\n" for value in values[some])
        parts.append(scanner.scan([(text, 0, len(text))]).copy())
    ids = np.concatenate(parts)
    return CSR(np.append(0, np.flatnonzero(ids == LINE_END) + 1), ids).where(ids != LINE_END)
