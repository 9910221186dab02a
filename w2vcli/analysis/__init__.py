"""Questions put to vectors and models."""
