"""The inner loops of searches, predictions, contrast and diagnose."""
