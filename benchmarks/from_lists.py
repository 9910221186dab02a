"""Trains in Python on a file, or on its lines as lists of tokens; prints the seconds of that."""

import sys
import time

import w2vcli

path, kind, work, threads, output = sys.argv[1:]
with open(path, encoding="utf-8") as file:
    lists = [line.split() for line in file] if kind == "lists" else []
train = w2vcli.train  # imports NumPy
started = time.perf_counter()
train(lists or path, output, skip_gram=work == "skip-gram", sample=1e-4, threads=int(threads))
print(time.perf_counter() - started)
