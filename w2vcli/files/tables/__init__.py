"""Reads tables of text, whatever they are for: fields, edges, features or test sets.

`dialect.py` decides from a table's start how the table is written. No other module guesses a
delimiter or a header.
"""
