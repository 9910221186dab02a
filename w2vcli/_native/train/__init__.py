"""The inner loops of training, in Cython.

A training thread has a `PieceReader` (pieces.pyx), which reads a piece of the corpus, and a
`Worker` (worker.pyx), which trains on that piece. For blocks and tiles, a planner in between lists
the row ids to train. The worker finds those rows in memory, and calls the C kernel (kernel.pyx).
The package also has the row arithmetic that runs between rounds of training.
"""
