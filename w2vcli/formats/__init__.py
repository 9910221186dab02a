"""The files that w2v reads and writes. `load` and `save` choose among the vector formats."""
