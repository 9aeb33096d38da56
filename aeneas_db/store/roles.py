"""Database roles for readers, editors and workers. Their rights are in `aeneas.rights_of()`."""

from typing import Any, cast

import psycopg
from psycopg import sql
from sqlalchemy import Connection, text

from aeneas_db.errors import AeneasError
from aeneas_db.store.accounts import check_password
from aeneas_db.store.duties import Duty

_LONGEST_NAME = 63  # bytes; PostgreSQL would cut a longer one short

_ACTS_AS_OWNER = text("""
    SELECT pg_has_role(r.oid, nspowner, 'MEMBER') FROM pg_roles r, pg_namespace
    WHERE rolname = :name AND nspname = 'aeneas'
""")
# PUBLIC has both of these unless an administrator has taken them away.
_LACKED_OUTSIDE = text("""
    SELECT format('GRANT CONNECT ON DATABASE %I TO %I', current_database(), rolname)
    FROM pg_roles WHERE rolname = :name
        AND NOT has_database_privilege(oid, current_database(), 'CONNECT')
    UNION ALL
    SELECT format('GRANT USAGE ON SCHEMA %s TO %I', extnamespace::regnamespace, rolname)
    FROM pg_roles r, pg_extension WHERE rolname = :name AND extname = 'vector'
        AND NOT has_schema_privilege(r.oid, extnamespace, 'USAGE')
""")


def grant(db: Connection, name: str, duty: Duty, password: str | None = None) -> None:
    """Give a role the rights of one duty. With a password it becomes a login, new if need be."""
    acts_as_owner = _acts_as_owner(db, name)
    if acts_as_owner:
        raise AeneasError(f'"{name}" has the rights of the schema\'s owner: use another role.')
    if acts_as_owner is None and password is None:
        raise AeneasError(f'There is no role "{name}": --password creates it.')
    db.execute(
        text("""
            INSERT INTO aeneas.grantee VALUES (:name, :duty)
            ON CONFLICT (name) DO UPDATE SET duty = excluded.duty
        """),
        {"name": name, "duty": duty.value},
    )
    if password is not None:
        _set_login(db, name, password, new=acts_as_owner is None)
    renew(db)
    _grant_outside(db, name)


def revoke(db: Connection, name: str) -> None:
    """The role itself stays, since other databases may use it."""
    removed = db.execute(text("DELETE FROM aeneas.grantee WHERE name = :name"), {"name": name})
    if not removed.rowcount:
        raise AeneasError(f'"{name}" has no duty here: see `aeneas-db role list`.')
    if _acts_as_owner(db, name) is not None:
        db.execute(text("SELECT aeneas.revoke_rights(:name)"), {"name": name})


def renew(db: Connection) -> None:
    db.execute(text("SELECT aeneas.renew_rights()"))


def duties(db: Connection) -> dict[str, Duty]:
    query = text("SELECT name, duty FROM aeneas.grantee JOIN pg_roles ON rolname = name ORDER BY 1")
    return {name: Duty(duty) for name, duty in db.execute(query)}


def _acts_as_owner(db: Connection, name: str) -> bool | None:
    """None if there is no such role."""
    if not 0 < len(name.encode()) <= _LONGEST_NAME:
        raise AeneasError(f"A role's name has 1 to {_LONGEST_NAME} bytes.")
    answer: bool | None = db.scalar(_ACTS_AS_OWNER, {"name": name})
    return answer


def _set_login(db: Connection, name: str, password: str, *, new: bool) -> None:
    check_password(password)
    driver = _driver(db)
    # Hashed here, because the server may log the statement.
    verifier = driver.pgconn.encrypt_password(password.encode(), name.encode(), b"scram-sha-256")
    statement = sql.SQL(
        "CREATE ROLE {} LOGIN PASSWORD {}" if new else "ALTER ROLE {} LOGIN PASSWORD {}"
    )
    try:
        driver.execute(statement.format(sql.Identifier(name), verifier.decode()))
    except psycopg.errors.InsufficientPrivilege:
        raise AeneasError(
            f'This role may not set up the login "{name}": have an administrator create it, '
            "then leave out --password."
        ) from None
    except psycopg.errors.ReservedName:
        raise AeneasError(f'PostgreSQL reserves the name "{name}": choose another.') from None


def _grant_outside(db: Connection, name: str) -> None:
    for statement in db.scalars(_LACKED_OUTSIDE, {"name": name}).all():
        _driver(db).execute(statement)  # only warns if the right is not ours to give
    if lacked := db.scalars(_LACKED_OUTSIDE, {"name": name}).first():
        raise AeneasError(f"Have an administrator run `{lacked}` first.")


def _driver(db: Connection) -> psycopg.Connection[Any]:
    return cast(psycopg.Connection[Any], db.connection.driver_connection)
