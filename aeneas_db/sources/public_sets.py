"""The public corpora that can be fetched by name."""

from pathlib import Path
from typing import NamedTuple

from aeneas_db.errors import AeneasError
from aeneas_db.sources import downloads


class PublicSet(NamedTuple):
    url: str
    checksum: str | None = None  # where the publisher has fixed the file
    member_names: str = "*"  # a glob for the inscriptions, in an archive that holds more


PUBLIC_SETS = {
    "edh": PublicSet(
        "https://github.com/epigraphic-database-heidelberg/data/archive/HEAD.tar.gz",
        member_names="HD*.xml",
    ),
    "edr": PublicSet(
        "https://zenodo.org/api/records/18468635/files/EDR.zip/content",
        checksum="md5:d679b73ce95537406b84468cac64753c",
    ),
    "led": PublicSet("https://storage.googleapis.com/ithaca-resources/models/led.json"),
}


def named(name: str) -> PublicSet:
    if name.lower() not in PUBLIC_SETS:
        raise AeneasError(f"{name!r} is not a public set; the sets are {', '.join(PUBLIC_SETS)}")
    return PUBLIC_SETS[name.lower()]


def download(
    name: str, folder: Path, *, url: str | None = None, progress: downloads.Progress | None = None
) -> Path:
    """A public set's file, from its publisher or from the mirror at `url`."""
    published = named(name)
    address, known_hash = (url, None) if url else (published.url, published.checksum)
    return downloads.download(address, folder, known_hash=known_hash, progress=progress)
