"""The `hubbub` command: one module for each subcommand."""
