"""Queries on word vectors: neighbours, analogies, similarity, clusters and text embeddings."""
