"""Drop-in replacements for the five original programs, with their flags, messages and layouts."""
