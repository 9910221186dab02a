"""The Python library. The package `w2vcli` exports these functions, and `cli` calls them too.

A command that works on a corpus or writes a file, such as `train`, is a function in a module of the
same name. A query, such as `neighbors`, is a method of `WordVectors` or `TrainedModel`.
"""
