"""Which errors are the user's to mend, and how each is put in one line."""

import sys

import typer

from aeneas_db.errors import AeneasError, first_line
from aeneas_model.errors import ModelError


def describe_mistake(error: BaseException) -> str | None:
    """None for a fault of ours, which deserves its traceback."""
    match error:
        case AeneasError() | ModelError():
            return str(error)
        case typer.TyperException():
            return error.format_message()
        case OSError(filename=str(name)):
            return f"{name}: {error.strerror}"
        case UnicodeError():
            return "The text is not valid UTF-8."
    return _describe_database_error(error) if "psycopg" in sys.modules else None


def _describe_database_error(error: BaseException) -> str | None:
    import psycopg

    line = first_line(error)
    match getattr(error, "orig", error):
        case psycopg.OperationalError():
            return f"The database is not available: {line}"
        case psycopg.errors.InsufficientPrivilege() | psycopg.errors.ReadOnlySqlTransaction():
            return f"The database refused: {line}"
    return None
