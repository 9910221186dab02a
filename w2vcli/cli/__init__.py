"""The command line: a thin file for each subcommand. Only this package prints or exits."""
