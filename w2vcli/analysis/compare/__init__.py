"""How the use of words differs between two sets of vectors. docs/compare.md has the method."""
