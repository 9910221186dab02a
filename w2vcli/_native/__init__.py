"""Cython: the training loop and thin bindings to the C code in csrc/."""
