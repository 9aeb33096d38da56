"""Times the review site's pages against a bare one, on the database that the settings name.

python benchmarks/pages.py
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from time import perf_counter
from urllib.parse import urlencode

from sqlalchemy import text

from aeneas_db.cli import database

RECORDS, REPEATS = 50, 11


@contextmanager
def served() -> Iterator[HTTPConnection]:
    command = [Path(sys.executable).with_name("aeneas-db"), "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = re.search(r":(\d+)/", server.stdout.readline())[1]
            yield HTTPConnection("127.0.0.1", int(port))
        finally:
            server.terminate()


def milliseconds(site: HTTPConnection, address: str) -> float:
    start = perf_counter()
    site.request("GET", address)
    response = site.getresponse()
    response.read()
    if response.status != 200:
        sys.exit(f"{address} answered {response.status}")
    return 1000 * (perf_counter() - start)


def addresses() -> dict[str, list[str]]:
    with database.for_reading().connect() as db:
        records, flags = db.execute(
            text("SELECT count(*), (SELECT count(*) FROM aeneas.flags) FROM aeneas.inscription")
        ).one()
        sample = text("""
            SELECT source, identifier FROM aeneas.annotations WHERE state = 'done'
            ORDER BY md5(identifier) LIMIT :count
        """)
        names = [urlencode(row._asdict()) for row in db.execute(sample, {"count": RECORDS})]
    print(f"{records:,} records, {flags:,} flags\n")
    repeated = {
        "bare (the empty form of /try)": "/try",
        "queue": "/",
        "queue, by kind": "/?kind=date",
        "queue, by province and period": "/?province=Dacia&not_before=101&not_after=200",
        "queue, decided": "/?standing=decided",
        "search, common words": "/search?q=dis+manibus",
        "search, rare word": "/search?q=nehalenniae+votum",
        "status": "/status",
        "rates, by publication": "/rates?grouping=publication",
    }
    return {page: [address] * REPEATS for page, address in repeated.items()} | {
        "record": [f"/record?{name}" for name in names],
        "record, parallels by province": [f"/record?{name}&province=Dacia" for name in names],
    }


def main() -> None:
    pages = addresses()
    print("| page | median, ms | slowest, ms |\n| --- | ---: | ---: |")
    with served() as site:
        for page, visits in pages.items():
            milliseconds(site, visits[0])  # compiles its template
            times = [milliseconds(site, address) for address in visits]
            print(f"| {page} | {median(times):.1f} | {max(times):.1f} |")


if __name__ == "__main__":
    main()
