"""Trains gensim's Word2Vec, as a process of its own."""

import sys

from gensim.models import Word2Vec

source, target, mode, threads = sys.argv[1:]
skip_gram = mode == "skip-gram"
model = Word2Vec(
    corpus_file=source,
    sg=skip_gram,
    alpha=0.025 if skip_gram else 0.05,
    sample=1e-4,
    workers=int(threads),
)
model.wv.save_word2vec_format(target, binary=True)
