"""The failures that a user can mend."""


class AeneasError(Exception):
    """A mistake in a user's input or set-up, described in one line that says what to do."""


def first_line(error: BaseException) -> str:
    """Of the driver's error, where SQLAlchemy wraps one. Later lines hold SQL and advice."""
    return str(getattr(error, "orig", error)).partition("\n")[0]
