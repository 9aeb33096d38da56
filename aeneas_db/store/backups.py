"""The schema `aeneas` as a pg_dump archive, and back."""

import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory, TemporaryFile

from sqlalchemy import Connection, Engine, text

from aeneas_db.errors import AeneasError
from aeneas_db.services import addresses
from aeneas_db.settings import Settings
from aeneas_db.store import migrating, schema
from aeneas_db.store.clients import Login

# In an archive's table of contents: what is in our schema, and the comment on it.
_OUR_ENTRY = re.compile(rb"\d+; \d+ \d+ [A-Z ]+ (aeneas |- SCHEMA aeneas )")
# Attachments are loaded apart. Workers rebuild the search index, and make nobody wait for it.
_SKIPPED_ENTRY = re.compile(
    rb" TABLE DATA aeneas attachment | MATERIALIZED VIEW DATA aeneas search_"
)
_OTHER_CONNECTIONS = text("""
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = 'aeneas-db'
        AND pid <> pg_backend_pid()
""")


class _ProgramError(Exception):
    """The first error in a client program's complaints."""

    def __init__(self, complaints: bytes) -> None:
        found = re.search(r"(?:error|ERROR|FATAL): +(.*)", complaints.decode(errors="replace"))
        super().__init__(found[1].rstrip(".") if found else "the program was stopped")


def back_up(settings: Settings, engine: Engine, file: Path, *, overwrite: bool = False) -> None:
    """One consistent snapshot, taken while workers and editors carry on."""
    _refuse_to_replace(file, overwrite=overwrite)
    if not file.parent.is_dir():
        raise AeneasError(f"There is no folder {file.parent}.")
    if not schema.exists(engine):
        raise AeneasError("This database has no aeneas schema, so there is nothing to back up.")
    with engine.connect() as db:
        pg_dump = _programs(settings, db) / "pg_dump"
    login = Login.at(addresses.database_url(settings))
    with TemporaryDirectory(prefix=f".{file.name}.", dir=file.parent) as folder:
        draft = Path(folder, file.name)
        draft.touch(mode=0o600)  # it will hold the accounts' password hashes
        options = (
            "--no-password",
            "--format=custom",
            "--compress=1",
            "--schema=aeneas",
            f"--file={draft}",
        )
        try:
            _run(login.command(pg_dump, *options), login.environment)
        except _ProgramError as error:
            advice = "; back up as the schema's owner" if "permission" in str(error) else ""
            raise AeneasError(f"Nothing was backed up: {error}{advice}.") from None
        _refuse_to_replace(file, overwrite=overwrite)
        draft.replace(file)


def restore(settings: Settings, engine: Engine, file: Path, *, overwrite: bool = False) -> None:
    """Replace the schema's contents with an archive's, in one transaction."""
    if not file.is_file():
        raise AeneasError(f"There is no file {file}.")
    login = Login.at(addresses.database_url(settings))
    with engine.connect() as db:
        programs = _programs(settings, db)
    archive = [str(programs / "pg_restore"), "--no-owner", "--no-privileges", str(file.absolute())]
    try:
        schema.refuse_newer(_revision_in(archive), whose="backup")
        with engine.begin() as db:
            # They would go on with the models and the evidence that they have in memory.
            if db.scalar(_OTHER_CONNECTIONS):
                raise AeneasError("Stop the workers, the dispatcher and the site before a restore.")
            migrating.prepare(db)
        psql = login.command(programs / "psql", "--no-password", "--no-psqlrc", "--quiet")
        psql += ["--set=ON_ERROR_STOP=1", f"--set=overwrite={overwrite}"]
        _feed(psql, login.environment, _script(archive))
    except _ProgramError as error:
        raise AeneasError(f"Nothing was restored: {error}.") from None


def _refuse_to_replace(file: Path, *, overwrite: bool) -> None:
    if file.exists() and not file.is_file():
        raise AeneasError(f"{file} is not a file: give the name that the backup is to have.")
    if file.exists() and not overwrite:
        raise AeneasError(f"{file} exists: choose another name, or give --overwrite.")


def _programs(settings: Settings, db: Connection) -> Path:
    return addresses.client_programs(settings, int((db.dialect.server_version_info or ())[0]))


def _revision_in(archive: list[str]) -> str:
    found = re.search(rb"FROM stdin;\n(\w+)\n", _rows_of(archive, "alembic_version"))
    if not found:
        raise AeneasError("This archive has no aeneas schema in it.")
    return found[1].decode()


def _rows_of(archive: list[str], table: str) -> bytes:
    return _run([*archive, "--data-only", "--schema=aeneas", f"--table={table}", "--file=-"])


def _script(archive: list[str]) -> Iterator[bytes]:
    """Its COMMIT comes only if all of the archive could be read."""
    steps = files("aeneas_db.store") / "restoring"
    with NamedTemporaryFile() as listing:
        listing.writelines(
            entry
            for entry in _run([*archive, "--list"]).splitlines(keepends=True)
            if _OUR_ENTRY.match(entry) and not _SKIPPED_ENTRY.search(entry)
        )
        listing.flush()
        listed = [*archive, f"--use-list={listing.name}", "--file=-"]
        yield (steps / "clear.sql").read_bytes()
        yield from _stream([*listed, "--section=pre-data", "--section=data"])
        yield _rows_of(archive, "attachment").replace(
            b"\nCOPY aeneas.attachment ", b"\nCOPY pg_temp.dumped_attachment ", 1
        )
        yield (steps / "attachments.sql").read_bytes()
        yield from _stream([*listed, "--section=post-data"])
        yield (steps / "finish.sql").read_bytes()


def _run(command: list[str], environment: dict[str, str] | None = None) -> bytes:
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        raise _ProgramError(done.stderr)
    return done.stdout


def _stream(command: list[str]) -> Iterator[bytes]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout
        while chunk := process.stdout.read(1 << 20):
            yield chunk
        _, complaints = process.communicate()
    if process.returncode:
        raise _ProgramError(complaints)


def _feed(command: list[str], environment: dict[str, str], chunks: Iterable[bytes]) -> None:
    with TemporaryFile() as complaints:
        process = subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=complaints,
        )
        assert process.stdin
        try:
            with suppress(BrokenPipeError), process.stdin:  # it stops at its first error
                process.stdin.writelines(chunks)
        finally:
            process.wait()
        if process.returncode:
            complaints.seek(0)
            raise _ProgramError(complaints.read())
