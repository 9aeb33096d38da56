"""Times commands and views on the database that the settings name.

PYTHONPATH=tests python benchmarks/interfaces.py
"""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter

import psycopg

from commands import Commands

EDITION = "D(is) M(anibus) / Iuliae Secundae / [---] annos XX / coniugi bene merenti fecit"
VIEWS = ("annotations", "dates", "provinces", "gaps", "restorations", "saliency", "checks", "flags")
A_RECORD = """
    SELECT identifier FROM aeneas.gaps WHERE state = 'done' ORDER BY md5(identifier) LIMIT 1
"""


def report(name: str, work: Callable[[], object], repeats: int) -> None:
    times = []
    for _ in range(repeats):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    print(f"| {name} | {1000 * min(times):,.1f} |", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Commands(Path(folder)) as commands:
        db = psycopg.connect(commands.run("url").strip(), autocommit=True)
        (record,) = db.execute(A_RECORD).fetchone()
        print("| | ms |\n| --- | ---: |")
        for arguments in (
            ("--help",),
            ("status",),
            ("run",),
            ("show", record),
            ("parallels", record),
            ("sql", "SELECT 1"),
            ("predict", EDITION),
        ):
            report(arguments[0], partial(commands.run, *arguments), repeats=2)
        for arguments in (("export", "all.csv"), ("dataset", "all.jsonl"), ("backup", "all.dump")):
            report(arguments[0], partial(commands.run, *arguments), repeats=1)
        queries = {"parallels()": "SELECT * FROM aeneas.parallels(%(record)s)"}
        for view in VIEWS:
            queries[f"{view}, one record"] = (
                f"SELECT * FROM aeneas.{view} WHERE identifier = %(record)s"
            )
            queries[f"{view}, counted"] = f"SELECT count(*) FROM aeneas.{view}"
        for name, query in queries.items():
            report(name, partial(db.execute, query, {"record": record}), repeats=3)


if __name__ == "__main__":
    main()
