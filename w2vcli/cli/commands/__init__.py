"""A module for each subcommand. It parses options, calls the library, and prints."""
