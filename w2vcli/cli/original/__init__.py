"""Drop-ins for the five original programs: their flags, messages and layouts on our code."""
