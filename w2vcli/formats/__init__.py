"""The file formats that w2v reads and writes.

`load.py` reads a vector or model file of any format, `save.py` writes one, and `registry.py` lists
the formats. Other modules handle vocabularies, phrase tables and test sets.
"""
