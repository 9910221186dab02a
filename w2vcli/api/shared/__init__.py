"""What the library's functions share: their arguments, corpus options and progress."""
