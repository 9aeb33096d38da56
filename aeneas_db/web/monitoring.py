"""Endpoints for a supervisor and for Prometheus."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Depends, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import text

from aeneas_db.web import lookups
from aeneas_db.web.access import require_editor
from aeneas_db.web.site import ThisSite

router = APIRouter()


@router.get("/health", responses={503: {"description": "The database is not available"}})
def health(site: ThisSite) -> dict[str, str]:
    """Whether the site can reach its database. Needs no account."""
    with site.reading() as db:
        db.execute(text("SELECT 1"))
    return {"status": "ok"}


@router.get("/metrics", dependencies=[Depends(require_editor)], response_class=Response)
def metrics(site: ThisSite) -> Response:
    """The status, in Prometheus's text format."""
    with site.reading() as db:
        gauges = _Gauges(lookups.overview(db))
    return Response(generate_latest(gauges), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@dataclass
class _Gauges(Collector):
    overview: lookups.Overview

    def collect(self) -> Iterator[Metric]:
        progress, switch = self.overview.progress, self.overview.progress.switch
        yield _by_two_labels("records", "Records.", ("source", "state"), progress.sources)
        yield _by_two_labels("flags", "Flags.", ("kind", "decision"), self.overview.flags)
        work = progress.work
        yield GaugeMetricFamily("aeneas_queued", "Records in the queue.", work.queued)
        yield GaugeMetricFamily(
            "aeneas_records_per_second", "Annotated over the last minute.", work.rate
        )
        yield GaugeMetricFamily("aeneas_workers", "Running workers.", len(work.workers))
        yield GaugeMetricFamily("aeneas_gaps", "Gaps left open by editors.", progress.gaps)
        yield GaugeMetricFamily(
            "aeneas_gaps_restored", "Gaps that have hypotheses.", progress.gaps_restored
        )
        yield GaugeMetricFamily(
            "aeneas_switch_waiting",
            "Records that an incoming model still lacks.",
            switch.waiting + switch.failed if switch else 0,
        )


def _by_two_labels(
    name: str, meaning: str, labels: tuple[str, str], counts: Mapping[str, Mapping[Any, int]]
) -> Metric:
    gauge = GaugeMetricFamily(f"aeneas_{name}", meaning, labels=labels)
    for outer, row in counts.items():
        for inner, count in row.items():
            gauge.add_metric((outer, inner), count)
    return gauge
