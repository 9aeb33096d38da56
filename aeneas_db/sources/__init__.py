"""Files as maintainers have them, read into records."""
