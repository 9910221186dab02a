"""The inner loops of neighbour and analogy search, recommendation, `contrast` and `diagnose`."""
