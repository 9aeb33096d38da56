"""How far annotation has got."""

from datetime import timedelta
from typing import TYPE_CHECKING

from aeneas_db.cli.terminal import out, say, table
from aeneas_db.store.findings import State

if TYPE_CHECKING:
    from aeneas_db.store.status import Status, Work


def print_status(status: "Status") -> None:
    if not status.sources:
        say("There are no records yet; `aeneas-db import` brings some in.")
        return
    counts = list(status.sources.items())
    if len(counts) > 1:
        counts.append(("all", status.states))
    rows = ((source, *(f"{states[state]:,}" for state in State)) for source, states in counts)
    out.print(table(("source", *(f">{state}" for state in State)), rows))
    for state, reasons in (("skipped", status.skip_reasons), ("failed", status.failure_reasons)):
        for reason, count in reasons:
            say(f"{count:,} {state}: {reason}")
    if status.active_model:
        restored = f"{status.gaps_restored:,} of {status.gaps:,} gaps have hypotheses"
        say(f"{restored}. The active model is {status.active_model}.")
    _print_work(status.work)
    if switch := status.switch:
        total = switch.done + switch.waiting + switch.failed
        say(f"Switching to {switch.model}: {switch.done:,} of {total:,} records are ready.")
        for reason, count in switch.failure_reasons:
            say(f"{count:,} failed, which holds the switch until `aeneas-db retry`: {reason}")


def _print_work(work: "Work") -> None:
    if work.queued and work.seconds_left is not None:
        left = timedelta(seconds=work.seconds_left)
        say(f"{work.queued:,} in the queue; at {work.rate:,.1f} a second, {left} is left.")
    elif work.queued:
        advice = "" if work.workers else " No worker is running; `aeneas-db run` starts one."
        say(f"{work.queued:,} in the queue.{advice}")
    for worker in work.workers:
        since = f"{worker.started_at.astimezone():%Y-%m-%d %H:%M}"
        processes = f"{worker.processes} process{'es' * (worker.processes != 1)}"
        say(f"Worker {worker.pid} on {worker.host}: {processes}, since {since}.")
