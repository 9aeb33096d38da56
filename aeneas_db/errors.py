"""The failures that a user can mend."""


class AeneasError(Exception):
    """A mistake in a user's input or set-up, described in one line that says what to do."""
