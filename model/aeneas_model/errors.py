"""The failures that a user can mend."""


class ModelError(Exception):
    """A bad model file, corpus or request, described in one line."""
