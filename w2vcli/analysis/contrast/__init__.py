"""How the use of words differs between slices of one corpus. docs/contrast.md has the method."""
