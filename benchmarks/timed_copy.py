"""Reads a vector file and writes it again; prints the seconds of each."""

import sys
import time

from w2vcli.formats.load import load
from w2vcli.formats.save import Output, save_vectors

started = time.perf_counter()
vectors = load(sys.argv[1])
loaded = time.perf_counter()
save_vectors(Output(sys.argv[2], sys.argv[3]), vectors)
print([loaded - started, time.perf_counter() - loaded])
