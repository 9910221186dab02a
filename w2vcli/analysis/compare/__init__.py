"""How the use of words differs between two sets of vectors. docs/methods.md has the method."""
