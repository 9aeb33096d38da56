"""The JSON API. Docstrings here are its OpenAPI description."""

from typing import Annotated

from fastapi import APIRouter, Query

from aeneas_db.store import decisions, flags
from aeneas_db.web import lookups
from aeneas_db.web.access import Editor
from aeneas_db.web.parameters import FlagQuery, PostedAnswer, RateQuery, RecordQuery, SearchQuery
from aeneas_db.web.site import ThisSite
from aeneas_db.web.trials import LARGEST_UPLOAD, PostedAttempt, Trial

router = APIRouter(prefix="/api")


@router.get("/flags")
def list_flags(site: ThisSite, query: Annotated[FlagQuery, Query()]) -> list[flags.Flag]:
    """The queue, most suspect first."""
    with site.reading() as db:
        return flags.select(db, query.selection, query.limit)


@router.get("/record", responses={404: {"description": "Unknown, or in several sources"}})
def read_record(site: ThisSite, query: Annotated[RecordQuery, Query()]) -> lookups.Dossier:
    """A record with its findings and decisions. The province and years filter its parallels."""
    with site.reading() as db:
        return lookups.dossier(db, query)


@router.post(
    "/decisions",
    status_code=201,
    responses={409: {"description": "Another editor came first, or the record has changed"}},
)
def decide(site: ThisSite, editor: Editor, posted: PostedAnswer) -> decisions.Decision:
    """Answer a question. `accepted` and `typed` need a reading."""
    with site.writing() as db:
        return decisions.decide(db, posted.answer, editor)


@router.get("/search")
def search(site: ThisSite, query: Annotated[SearchQuery, Query()]) -> lookups.Matches:
    """Records with an identifier, and records with all of some words."""
    with site.reading() as db:
        return lookups.matches(db, query)


@router.post("/predict", max_body_size=LARGEST_UPLOAD)
def predict(site: ThisSite, attempt: PostedAttempt) -> Trial:
    """Annotate a text without storing it."""
    attempt.check()
    return site.predict(attempt)


@router.get("/status")
def read_status(site: ThisSite) -> lookups.Overview:
    """Progress, failures, and the count of flags."""
    with site.reading() as db:
        return lookups.overview(db)


@router.get("/rates")
def list_rates(site: ThisSite, query: Annotated[RateQuery, Query()]) -> list[flags.Rate]:
    """Flag rates and decisions by source, editor or publication."""
    with site.reading() as db:
        return flags.rates(db, query.grouping, query.limit)
