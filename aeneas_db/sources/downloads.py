"""Large files, fetched once and whole."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import pooch
import requests

from aeneas_db.errors import AeneasError
from aeneas_db.sources.limits import MB

Progress = Callable[[int, int], None]  # bytes done, and of how many: 0 if the server does not say


def download(
    url: str, folder: Path, *, known_hash: str | None = None, progress: Progress | None = None
) -> Path:
    """The file at an address, saved in a folder; one that is already there is not fetched again.

    `known_hash` is as pooch takes it, such as `md5:…`. A failed download leaves no file.
    """
    address = urlsplit(url)
    shown = address._replace(netloc=address.netloc.rpartition("@")[2], query="").geturl()
    if address.scheme not in ("http", "https"):
        raise AeneasError(f"cannot download {shown}: it is not an http or https address")
    # Zenodo's addresses end in /EDR.zip/content. Each address has its own folder, so that the
    # file keeps its name and a mirror's file is not taken for another's.
    name = PurePosixPath(address.path.removesuffix("/content")).name.strip(".") or "download"
    place = folder / hashlib.sha256(url.encode()).hexdigest()[:12]
    pooch.get_logger().setLevel(logging.ERROR)  # it would log the address, password and all
    downloader = pooch.HTTPDownloader(progressbar=_Bar(progress), chunk_size=MB // 4)
    try:
        return Path(pooch.retrieve(url, known_hash, name, place, downloader=downloader))
    except (OSError, ValueError) as error:
        raise AeneasError(f"cannot download {shown}: {_cause(error)}") from None


def _cause(error: Exception) -> str:
    """What went wrong, in other words than those of requests, which repeat the address."""
    match error:
        case requests.HTTPError(response=requests.Response() as response):
            return f"the server answered {response.status_code} {response.reason}"
        case requests.exceptions.SSLError():
            return "the server's certificate was not accepted"
        case requests.Timeout():
            return "the server did not answer in time"
        case requests.ConnectionError():
            return "the server cannot be reached"
        case requests.exceptions.ChunkedEncodingError():
            return "the connection broke off; try again"
        case requests.RequestException():
            return f"the request failed ({type(error).__name__})"
        case OSError():
            return str(error)
    return "the file does not have the expected checksum"


class _Bar:
    """A progress callback in the shape of the bar that pooch drives."""

    def __init__(self, progress: Progress | None) -> None:
        self.total = 0  # set by pooch
        self._done = 0
        self._progress = progress

    def update(self, count: int) -> None:
        self._done += count
        if self._progress:
            self._progress(min(self._done, self.total) if self.total else self._done, self.total)

    def reset(self) -> None:
        """Called before the last update, which `update` caps."""

    def close(self) -> None:
        """There is nothing to clear from a terminal."""
