"""The unit of work: claim a batch, annotate it, and write the results in one transaction."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import Engine
from sqlalchemy.exc import OperationalError

from aeneas_db.store import attachments, duplicates, models, queue, results
from aeneas_db.store.findings import Findings
from aeneas_db.store.queue import Claim
from aeneas_workers import stored_models
from aeneas_workers.annotator import Annotator, Stone

log = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)  # how long a dead worker's records wait for another
_BATCH_SECONDS = 3.0  # long enough to fill the network's batches, short enough for a new record
_FIRST_BATCH, _LARGEST_BATCH = 16, 512
_CHORES_PER_BATCH = 2000  # changes followed, and records linked


class Job:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._annotators: dict[int, Annotator] = {}
        self._batch_size = _FIRST_BATCH

    def run(self) -> None:
        attachments.follow(self._engine, _CHORES_PER_BATCH)
        duplicates.link(self._engine, _CHORES_PER_BATCH)
        self._load_models()
        with self._engine.begin() as db:
            claim = queue.claim(db, self._batch_size, LEASE)
        if claim is None:
            return
        started = time.monotonic()
        with self._holding(claim):
            findings = self._annotate(claim)
            with self._engine.begin() as db:
                written = results.write(db, claim, findings)
        elapsed = time.monotonic() - started
        log.info("annotated %d records in %.1f s", written, elapsed)
        if len(claim.records) == self._batch_size or elapsed > _BATCH_SECONDS:
            # Halfway to the size that would fit, as one long text or one compilation says little.
            fitting = len(claim.records) * _BATCH_SECONDS / elapsed
            self._batch_size = min(round((self._batch_size + fitting) / 2) or 1, _LARGEST_BATCH)

    def _load_models(self) -> None:
        """Before any claim, so that a model that can't be loaded costs no record an attempt."""
        with self._engine.connect() as db:
            in_service = models.in_service(db)
        self._annotators = {id_: a for id_, a in self._annotators.items() if id_ in in_service}
        for model_id in in_service:
            if model_id not in self._annotators:
                self._annotators[model_id] = Annotator(stored_models.load(self._engine, model_id))

    def _annotate(self, claim: Claim) -> dict[tuple[int, int], Findings]:
        findings = {}
        for model_id, annotator in self._annotators.items():
            records = [record for record in claim.records if model_id in record.model_ids]
            found = annotator.annotate([Stone(r.leiden, r.photograph) for r in records])
            findings |= {(r.id, model_id): one for r, one in zip(records, found, strict=True)}
        return findings

    @contextmanager
    def _holding(self, claim: Claim) -> Iterator[None]:
        """Renews the lease for as long as the work takes."""
        done = threading.Event()

        def renew() -> None:
            while not done.wait(LEASE.total_seconds() / 4):
                try:
                    with self._engine.begin() as db:
                        queue.renew(db, claim, LEASE)
                except OperationalError:
                    log.warning("could not renew a lease: the database does not answer")

        renewer = threading.Thread(target=renew, daemon=True)
        renewer.start()
        try:
            yield
        finally:
            done.set()
            renewer.join()
