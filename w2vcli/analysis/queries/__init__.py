"""The questions that any vectors answer: neighbours, analogies, clusters and texts."""
