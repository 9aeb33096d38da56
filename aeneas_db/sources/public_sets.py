"""The public corpora that can be fetched by name."""

from pathlib import Path

from aeneas_db.errors import AeneasError
from aeneas_db.sources import downloads

# Each set's address, and its checksum where the publisher has fixed the file.
PUBLIC_SETS = {
    "edh": ("https://github.com/epigraphic-database-heidelberg/data/archive/HEAD.tar.gz", None),
    "edr": (
        "https://zenodo.org/api/records/18468635/files/EDR.zip/content",
        "md5:d679b73ce95537406b84468cac64753c",
    ),
    "led": ("https://storage.googleapis.com/ithaca-resources/models/led.json", None),
}


def download(
    name: str, folder: Path, *, url: str | None = None, progress: downloads.Progress | None = None
) -> Path:
    """A public set's file, from its publisher or from the mirror at `url`."""
    if name.lower() not in PUBLIC_SETS:
        raise AeneasError(f"{name!r} is not a public set; the sets are {', '.join(PUBLIC_SETS)}")
    address, known_hash = (url, None) if url else PUBLIC_SETS[name.lower()]
    return downloads.download(address, folder, known_hash=known_hash, progress=progress)
