"""The library. `w2vcli` offers these functions to programs, and `cli` calls the same ones.

A command that writes a file is a function. A query is a method of `WordVectors` or `TrainedModel`.
"""
