"""The unit of work: claim a batch, annotate it, and write the results in one transaction."""

import gc
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

from sqlalchemy import Engine

from aeneas_db.store import attachments, duplicates, models, queue, results, witnesses
from aeneas_db.store.findings import Findings
from aeneas_db.store.queue import Claim
from aeneas_model.model import Model
from aeneas_workers import stored_models
from aeneas_workers.annotator import Annotator
from aeneas_workers.evidence import Evidence
from aeneas_workers.outages import OUTAGES
from aeneas_workers.stones import Stone

log = logging.getLogger(__name__)

_BATCH_SECONDS = 3.0  # long enough to fill the network's batches, short enough for a new record
_FIRST_BATCH, _LARGEST_BATCH = 16, 512


class Job:
    def __init__(self, engine: Engine, lease: timedelta) -> None:
        self._engine, self._lease = engine, lease
        self._models: dict[int, Model] = {}
        self._evidence = Evidence()
        self._batch_size = _FIRST_BATCH

    def prepare(self) -> None:
        self._load_models()
        self._load_evidence()

    def run(self, token: UUID) -> None:
        attachments.follow(self._engine)
        self._load_models()
        with self._engine.begin() as db:
            claim = queue.claim(db, self._batch_size, self._lease, token)
        if claim is None:
            duplicates.link(self._engine)
            return
        with self._holding(claim):
            # After the claim, so that no record's duplicate can pass for another stone.
            duplicates.link(self._engine)
            self._load_evidence()
            started, written = time.monotonic(), 0
            for part in claim.parts():
                findings = self._annotate(part)
                with self._engine.begin() as db:
                    written += results.write(db, part, findings)
        elapsed = time.monotonic() - started
        figures = {"records": written, "seconds": round(elapsed, 3)}
        log.info("annotated %(records)d records in %(seconds).1f s", figures, extra=figures)
        if len(claim.records) == self._batch_size or elapsed > _BATCH_SECONDS:
            # Halfway to the size that would fit, as one long text or one compilation says little.
            fitting = len(claim.records) * _BATCH_SECONDS / elapsed
            self._batch_size = min(round((self._batch_size + fitting) / 2) or 1, _LARGEST_BATCH)

    def _load_models(self) -> None:
        """Before any claim, so that a model that can't be loaded costs no record an attempt."""
        with self._engine.connect() as db:
            in_service = models.in_service(db)
        self._models = {id_: model for id_, model in self._models.items() if id_ in in_service}
        for model_id in in_service:
            if model_id not in self._models:
                self._models[model_id] = stored_models.load(self._engine, model_id)

    def _load_evidence(self) -> None:
        if self._evidence.is_outdated(self._engine):
            self._evidence = Evidence()  # frees the old one first
            self._evidence = Evidence.load(self._engine)
            gc.collect()
            gc.freeze()  # or every full collection would walk the corpus

    def _annotate(self, claim: Claim) -> dict[tuple[int, int], Findings]:
        with self._engine.connect() as db:
            editions = witnesses.editions_of(db, claim.ids)
        findings: dict[tuple[int, int], Findings] = {}
        for model_id, model in self._models.items():
            due = [record for record in claim.records if model_id in record.model_ids]
            stones = [
                Stone(r.leiden, r.photograph, r.province, r.not_before, r.not_after, editions[r.id])
                for r in due
            ]
            found = Annotator(model, self._evidence).annotate(stones)
            findings |= {(r.id, model_id): one for r, one in zip(due, found, strict=True)}
        return findings

    @contextmanager
    def _holding(self, claim: Claim) -> Iterator[None]:
        """Renews the lease for as long as the work takes."""
        done = threading.Event()

        def renew() -> None:
            while not done.wait(self._lease.total_seconds() / 4):
                try:
                    with self._engine.begin() as db:
                        queue.renew(db, claim, self._lease)
                except OUTAGES:
                    log.warning("could not renew a lease: the database does not answer")

        renewer = threading.Thread(target=renew, daemon=True)
        renewer.start()
        try:
            yield
        finally:
            done.set()
            renewer.join()
