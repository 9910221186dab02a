"""Runs gensim's side of the comparisons, as a process of its own."""

import sys
import time

from gensim.models import KeyedVectors, Word2Vec

task, source, target, mode = sys.argv[1:5]
if task == "train":
    skip_gram = mode == "skip-gram"
    model = Word2Vec(
        corpus_file=source,
        sg=skip_gram,
        alpha=0.025 if skip_gram else 0.05,
        sample=1e-4,
        workers=int(sys.argv[5]),
    )
    model.wv.save_word2vec_format(target, binary=True)
else:
    started = time.perf_counter()
    vectors = KeyedVectors.load_word2vec_format(source, binary=mode == "bin")
    loaded = time.perf_counter()
    vectors.save_word2vec_format(target, binary=mode == "bin")
    print([loaded - started, time.perf_counter() - loaded])
