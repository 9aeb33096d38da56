"""The account that the servers run as: the user's own, or an unprivileged one for root."""

import os
import pwd
import stat
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from aeneas_db.errors import AeneasError


def can_reach(folder: Path) -> bool:
    """Whether the account may walk down to a folder that the user can."""
    return os.geteuid() != 0 or all(step.stat().st_mode & stat.S_IXOTH for step in folder.parents)


def make_private_folder(folder: Path) -> None:
    """Give the account a folder that others cannot enter, unless it has it already."""
    try:
        folder.mkdir(mode=0o700)
    except FileExistsError:
        check_private_folder(folder)
    else:
        if stand_in := _stand_in():
            os.chown(folder, stand_in.pw_uid, stand_in.pw_gid)


def check_private_folder(folder: Path) -> None:
    stand_in = _stand_in()
    owner = stand_in.pw_uid if stand_in else os.geteuid()
    status = folder.lstat()
    if status.st_uid != owner or status.st_mode & stat.S_IRWXO:
        raise AeneasError(f"{folder} must be a private folder of the account with id {owner}.")


def run(command: Sequence[str | Path], folder: Path, output: IO[bytes], errors: IO[bytes]) -> bool:
    """Run a program in a folder, out of Ctrl-C's reach, and tell whether it succeeded."""
    stand_in = _stand_in()
    process = subprocess.run(
        command,
        cwd=folder,  # entered before root's rights are given up
        env={"PATH": os.defpath},  # the user's PG* variables are meant for another server
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=errors,
        start_new_session=True,
        user=stand_in.pw_uid if stand_in else None,
        group=stand_in.pw_gid if stand_in else None,
        extra_groups=[] if stand_in else None,
    )
    return process.returncode == 0


def _stand_in() -> pwd.struct_passwd | None:
    """PostgreSQL refuses to run as root."""
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else None
