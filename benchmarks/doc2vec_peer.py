"""Trains gensim's Doc2Vec (PV-DBOW) on a file with a document a line, as a process of its own."""

import sys

from gensim.models.doc2vec import Doc2Vec

source, target, seed, threads = sys.argv[1:]
settings = {"dm": 0, "vector_size": 256, "epochs": 40, "min_count": 1}
Doc2Vec(corpus_file=source, seed=int(seed), workers=int(threads), **settings).save(target)
