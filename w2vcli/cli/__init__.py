"""The command line. Each subcommand's module parses options, calls the library, and prints."""
