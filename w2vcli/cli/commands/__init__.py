"""One module for each subcommand, which parses options, calls the library, and prints.

The docstring of each module's `command` function is the text of its `--help`.
"""
