"""How far annotation has got."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import Connection, text

from aeneas_db.store import queue, workers
from aeneas_db.store.findings import State

REASONS_SHOWN = 5

# The first batch in the minute only starts the clock: the work on it came before.
_RATE = text("""
    WITH batch AS (
        SELECT annotated_at, count(DISTINCT inscription_id) AS records FROM aeneas.annotation
        WHERE annotated_at > now() - interval '1 minute' GROUP BY 1
    ), first AS (SELECT min(annotated_at) AS at FROM batch)
    SELECT sum(records) / extract(epoch FROM clock_timestamp() - min(first.at))
    FROM batch, first WHERE annotated_at > first.at
""")


@dataclass(frozen=True, slots=True)
class Switch:
    """An incoming model's progress through the records that the active one has annotated."""

    model: str
    done: int
    waiting: int
    failed: int  # where the active model succeeded; any of these holds the switch
    failure_reasons: list[tuple[str, int]]


@dataclass(frozen=True, slots=True)
class Work:
    queued: int  # records, with those whose results are only to be renewed
    rate: float  # records a second, over the last minute
    seconds_left: int | None  # None while nothing is being done
    workers: list[workers.Worker]


@dataclass(frozen=True, slots=True)
class Status:
    states: dict[State, int]  # every state is there, as in each of `sources`
    sources: dict[str, dict[State, int]]
    skip_reasons: list[tuple[str, int]]  # with their counts, commonest first
    failure_reasons: list[tuple[str, int]]
    active_model: str | None
    switch: Switch | None
    gaps: int
    gaps_restored: int
    work: Work


def summarise(db: Connection) -> Status:
    states = dict.fromkeys(State, 0)
    sources: dict[str, dict[State, int]] = {}
    reasons = {state: Counter[str]() for state in State}
    groups = text("""
        SELECT source, state, coalesce(reason, ''), count(*) FROM aeneas.annotations
        GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
    """)
    for source, state, reason, count in db.execute(groups):
        states[state] += count
        sources.setdefault(source, dict.fromkeys(State, 0))[state] += count
        reasons[state][reason] += count
    gaps, restored = db.execute(
        text("SELECT count(*), count(*) FILTER (WHERE state = 'done') FROM aeneas.gaps")
    ).one()
    models = db.execute(text("SELECT role, name FROM aeneas.model"))
    roles = {model.role: model.name for model in models}
    return Status(
        states=states,
        sources=sources,
        skip_reasons=reasons[State.SKIPPED].most_common(REASONS_SHOWN),
        failure_reasons=reasons[State.FAILED].most_common(REASONS_SHOWN),
        active_model=roles.get("active"),
        switch=_switch(db, roles["incoming"]) if "incoming" in roles else None,
        gaps=gaps,
        gaps_restored=restored,
        work=_work(db),
    )


def _work(db: Connection) -> Work:
    queued, rate, alive = queue.count_waiting(db), float(db.scalar(_RATE) or 0), workers.alive(db)
    return Work(queued, rate, round(queued / rate) if rate and alive else None, alive)


def _switch(db: Connection, model: str) -> Switch:
    states, failures = Counter[str](), Counter[str]()
    groups = text("""
        SELECT state, coalesce(reason, ''), count(*) FROM aeneas.switch_progress
        GROUP BY 1, 2 ORDER BY 1, 2
    """)
    for state, reason, count in db.execute(groups):
        states[state] += count
        if state == State.FAILED:
            failures[reason] = count
    return Switch(
        model=model,
        done=states[State.DONE],
        waiting=states[State.WAITING],
        failed=states[State.FAILED],
        failure_reasons=failures.most_common(REASONS_SHOWN),
    )
