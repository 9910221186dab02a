"""Distributed training with MPI: the processes of a run, and the data that they exchange."""
