"""Real workers behind a real broker."""

import json
import signal

from commands import eventually, is_gone

EPITAPH = "D(is) M(anibus) / Iuliae Secundae / [.....] annos {} / maritus bene merenti fecit"
POISON = """
import os
from aeneas_workers.passages import Passage

def of(edition, *, read=Passage.of, **options):
    return os.abort() if "venenum" in edition else read(edition, **options)

Passage.of = of
"""


def test_a_worker_follows_plain_sql_and_stops_cleanly(commands, sql):
    best = "SELECT letters FROM aeneas.restorations WHERE rank = 1"
    worker = commands.start("worker", "--processes", 1)
    commands.run(
        "sql",
        "INSERT INTO aeneas.inscription (source, identifier, leiden) "
        f"VALUES ('test', 'a', '{EPITAPH.format('XX')}')",
    )
    assert eventually(lambda: sql(best)) == [("vixit",)]
    sql("UPDATE aeneas.inscription SET leiden = replace(leiden, '[.....] annos', 'vixit an[...]')")
    assert eventually(lambda: sql(best)) in ([("nos",)], [("nis",)])
    (listed,) = commands.json("status")["work"]["workers"]
    assert (listed["pid"], listed["processes"]) == (worker.pid, 1)

    family = worker.children(recursive=True)
    worker.terminate()
    assert worker.wait() == 0
    assert all(map(is_gone, family))
    assert sql("SELECT count(*) FROM aeneas.worker") == [(0,)]
    lines = [json.loads(line) for line in commands.log.read_text().splitlines()]
    assert {line["level"] for line in lines} == {"INFO"}
    assert sum(line.get("records", 0) for line in lines) == 2


def test_a_record_that_crashes_its_worker_fails_alone_with_the_cause(commands, sql, insert):
    (commands.folder / "sitecustomize.py").write_text(POISON)
    commands.environment["PYTHONPATH"] = str(commands.folder)
    insert(innocent=EPITAPH.format("X"), poison=EPITAPH.format("venenum"))
    assert commands.attempt("run", "--processes", 1).returncode == 1
    innocent, poison = sql("SELECT state, reason FROM aeneas.annotations ORDER BY identifier")
    assert (innocent.state, poison.state) == ("done", "failed")
    assert "SIGABRT" in poison.reason

    assert "Queued 1 " in commands.run("retry")
    assert sql("SELECT count(*) FROM aeneas.annotations WHERE state = 'waiting'") == [(1,)]


def test_after_ctrl_c_two_runs_at_once_carry_on(commands, sql, insert):
    count = "SELECT count(*) FROM aeneas.annotations WHERE state = 'done'"
    insert(**{f"n{number}": EPITAPH.format("I" * (number % 5)) for number in range(600)})
    first = commands.start("run", "--processes", 1)
    eventually(lambda: sql(count) != [(0,)])
    family = first.children(recursive=True)
    first.send_signal(signal.SIGINT)
    assert first.wait() == 130
    assert all(map(is_gone, family))
    assert sql("SELECT count(*) FROM aeneas.queue WHERE attempts > 0") == [(0,)]

    runs = [commands.start("run", "--processes", 1) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert sql(count) == sql("SELECT count(*) FROM aeneas.dates") == [(600,)]
    assert "Traceback" not in commands.log.read_text()
