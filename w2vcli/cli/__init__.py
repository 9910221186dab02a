"""The command line: each subcommand's file parses, calls the library and prints."""
