"""The config file: what it may hold, how it is read, and its reference."""
