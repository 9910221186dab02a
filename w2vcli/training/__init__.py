"""Trains a model, in four stages that each have a module.

- `request` holds the checked options.
- `text` reads the corpus, and chooses the vocabulary.
- `plan` makes the choices that depend on the corpus.
- `run` trains the model, and returns the result.
"""
