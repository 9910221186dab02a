"""Trains the weights on all threads, independently of files, checkpoints and MPI."""
