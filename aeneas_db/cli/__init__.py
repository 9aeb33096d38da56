"""The command line. Each command imports what it needs, so that the rest start quickly."""
