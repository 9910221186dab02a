"""Trains the weights on all threads. It knows nothing of files, checkpoints or ranks."""
