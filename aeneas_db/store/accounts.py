"""Who may use the review site, and which browsers are signed in."""

import hashlib
import secrets
from datetime import datetime, timedelta
from functools import cache
from threading import Lock

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import Connection, text

from aeneas_db.errors import AeneasError

SHORTEST_PASSWORD = 12
LONGEST_NAME = 100
SESSION_LENGTH = timedelta(days=14)

_HASHER = PasswordHasher()
# A check takes 64 MB. One at a time bounds both memory and the rate of guessing.
_CHECKING = Lock()


def check_name(name: str) -> None:
    # HTTP Basic authentication ends a name at its first colon.
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable() or ":" in name:
        raise AeneasError(f"A name has 1 to {LONGEST_NAME} printable characters, and no colon.")
    if name != name.strip():
        raise AeneasError("A name can't start or end with a space.")


def check_password(password: str) -> None:
    if len(password) < SHORTEST_PASSWORD:
        raise AeneasError(f"A password needs at least {SHORTEST_PASSWORD} characters.")


def add(db: Connection, name: str, password: str, *, replace: bool = False) -> None:
    """Replacing an account signs its browsers out."""
    check_name(name)
    check_password(password)
    if replace:
        remove(db, name)
    added = db.execute(
        text("""
            INSERT INTO aeneas.account (name, password_hash) VALUES (:name, :hash)
            ON CONFLICT DO NOTHING
        """),
        {"name": name, "hash": _HASHER.hash(password)},
    )
    if not added.rowcount:
        raise AeneasError(f'"{name}" has an account already; --replace sets a new password.')


def remove(db: Connection, name: str) -> None:
    removed = db.execute(text("DELETE FROM aeneas.account WHERE name = :name"), {"name": name})
    if not removed.rowcount:
        raise AeneasError(f'There is no account "{name}": see `aeneas-db user list`.')


def list_accounts(db: Connection) -> dict[str, datetime]:
    """When each was created."""
    rows = db.execute(text("SELECT name, created_at FROM aeneas.account ORDER BY name"))
    return {row.name: row.created_at for row in rows}


def verify(db: Connection, name: str, password: str) -> bool:
    """Takes as long for an unknown name as for a wrong password."""
    query = text("SELECT password_hash FROM aeneas.account WHERE name = :name")
    stored = db.scalar(query, {"name": name})
    try:
        with _CHECKING:
            return _HASHER.verify(stored or _hash_of_no_account(), password)
    except VerificationError:
        return False


def open_session(db: Connection, name: str) -> str:
    """A token that stands for the account until it expires."""
    token = secrets.token_urlsafe()
    db.execute(text("DELETE FROM aeneas.session WHERE expires_at < now()"))
    db.execute(
        text("INSERT INTO aeneas.session VALUES (:digest, :name, now() + :length)"),
        {"digest": _digest(token), "name": name, "length": SESSION_LENGTH},
    )
    return token


def session_holder(db: Connection, token: str) -> str | None:
    query = text("""
        SELECT account FROM aeneas.session WHERE token_digest = :digest AND expires_at > now()
    """)
    name: str | None = db.scalar(query, {"digest": _digest(token)})
    return name


def close_session(db: Connection, token: str) -> None:
    query = text("DELETE FROM aeneas.session WHERE token_digest = :digest")
    db.execute(query, {"digest": _digest(token)})


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


@cache
def _hash_of_no_account() -> str:
    return _HASHER.hash(secrets.token_bytes())
