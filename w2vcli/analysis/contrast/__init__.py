"""How the use of words differs between slices of one corpus. docs/methods.md has the method."""
