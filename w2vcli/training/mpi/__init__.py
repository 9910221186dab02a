"""The processes that share a run, and what they send each other."""
