"""Installs the servers' programs from conda-forge into the cache."""

import asyncio
import logging
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from aeneas_db.errors import AeneasError

log = logging.getLogger(__name__)


def install(cache: Path, name: str, packages: Sequence[str]) -> Path:
    """Install the packages under a name, once, and return the folder of their programs."""
    prefix = cache / "programs" / name
    complete = prefix / ".complete"
    if not complete.exists():
        umask = os.umask(0o022)  # root's servers read these files as another account
        try:
            prefix.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(prefix.parent / "install.lock"):
                if not complete.exists():
                    _install_afresh(prefix, packages)
                    complete.touch()
        except OSError as error:
            raise AeneasError(f"Cannot install {name} ({error}); set AENEAS_CACHE.") from error
        finally:
            os.umask(umask)
    return prefix / "bin"


def _install_afresh(prefix: Path, packages: Sequence[str]) -> None:
    log.info("Installing %s from conda-forge into %s", prefix.name, prefix.parent)
    shutil.rmtree(prefix, ignore_errors=True)  # what an interrupted attempt left
    try:
        asyncio.run(_download(prefix, packages))
    except Exception as error:  # rattler's exceptions have no narrower common class
        raise AeneasError(
            f"Cannot install {prefix.name} from conda-forge ({' '.join(str(error).split())}); "
            "check the network, or set AENEAS_DATABASE_URL and AENEAS_BROKER_URL."
        ) from error


async def _download(prefix: Path, packages: Sequence[str]) -> None:
    import rattler  # slow to import, and needed only once

    downloads = prefix.parent / "downloads"
    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)
