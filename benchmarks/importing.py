"""Time the import of EDH and the search for its duplicates against a bare parse of its files.

Times are CPU seconds, ours and the server's. A tenth of the files is measured first, to show
whether memory grows with the rows.

    AENEAS_CORPORA=FOLDER python benchmarks/importing.py
"""

import os
import resource
import tarfile
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from multiprocessing import get_context
from pathlib import Path

from lxml import etree
from scratch_server import cpu_seconds, megabytes, scratch_server

from aeneas_db.services.postgresql import PostgreSQL
from aeneas_db.sources.reading import read_paths
from aeneas_db.store import duplicates
from aeneas_db.store.connection import create_engine
from aeneas_db.store.importer import import_items


def unpack(archive: Path, tenth: Path, rest: Path) -> None:
    with tarfile.open(archive, "r|xz") as members:
        for number, member in enumerate(member for member in members if member.isfile()):
            members.extract(member, rest if number % 10 else tenth, set_attrs=False, filter="data")


def bare_parse(folders: list[Path]) -> float:
    """The CPU seconds that it takes to read each file and have lxml parse it."""
    paths = [str(path) for folder in folders for path in folder.rglob("*.xml")]
    start = time.process_time()
    for path in paths:
        with open(path, "rb") as file:  # noqa: PTH123
            if content := file.read():
                etree.fromstring(content)
    return time.process_time() - start


def import_and_link(server: PostgreSQL, folders: list[Path]) -> list[tuple[str, float, float, int]]:
    """For each step: our CPU seconds, the server's, and our peak memory so far in MB."""
    engine = create_engine(server.url)

    def measured(name: str, step: Callable[[], object]) -> tuple[str, float, float, int]:
        ours, theirs = time.process_time(), cpu_seconds(server)
        step()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        return name, time.process_time() - ours, cpu_seconds(server) - theirs, peak

    def import_all() -> None:
        summary = import_items(engine, read_paths(folders), lambda refusal: None)
        print(f"\n{summary.added:,} records, {summary.refused} refused", flush=True)

    return [measured("import", import_all), measured("duplicates", lambda: duplicates.link(engine))]


def measure(folders: list[Path]) -> None:
    before = bare_parse(folders)
    # A fresh process, so that the peak of its memory is this run's.
    with scratch_server() as server, ProcessPoolExecutor(1, get_context("spawn")) as process:
        run, server_peak = process.submit(import_and_link, server, folders), 0.0
        while wait([run], timeout=1).not_done:
            server_peak = max(server_peak, megabytes(server))
    parse = (before + bare_parse(folders)) / 2
    print(f"  bare parse  {parse:5.1f} s")
    for name, ours, theirs, peak in run.result():
        ratio = (ours + theirs) / parse
        print(
            f"  {name:11} {ours:5.1f} s + {theirs:4.1f} s server = {ratio:4.1f} parses, {peak} MB"
        )
    print(f"  the server's peak, with its shared buffers: {server_peak:.0f} MB", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        tenth, rest = Path(folder, "tenth"), Path(folder, "rest")
        unpack(Path(os.environ["AENEAS_CORPORA"], "edh.tar.xz"), tenth, rest)
        measure([tenth])
        measure([tenth, rest])
