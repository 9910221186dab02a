"""Character n-grams: which words share them, and how they give out-of-vocabulary vectors."""
