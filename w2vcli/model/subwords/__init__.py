"""Character n-grams: which words share them, and the rows that give any string a vector."""
