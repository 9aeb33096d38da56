"""The pages."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Path, Query, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import URL

from aeneas_db.errors import AeneasError
from aeneas_db.store import decisions, flags, pictures, search
from aeneas_db.web import lookups, previews
from aeneas_db.web.access import Editor
from aeneas_db.web.parameters import AnswerForm, FlagQuery, RateQuery, RecordQuery, SearchQuery
from aeneas_db.web.refusals import status_of
from aeneas_db.web.site import ThisSite
from aeneas_db.web.templating import page, record_url
from aeneas_db.web.trials import LARGEST_UPLOAD, Attempt, PostedAttempt

_MOST_COUNTED = 1000

router = APIRouter(include_in_schema=False)


@router.get("/")
def queue(request: Request, site: ThisSite, query: Annotated[FlagQuery, Query()]) -> Response:
    whole = flags.Selection(**query.model_dump(exclude={"limit", "after", "including"}))
    with site.reading() as db:
        listed = flags.select(db, query.selection, query.limit + 1)
        total = flags.count(db, whole, _MOST_COUNTED + 1)
        sources = search.sources(db)
    return page(
        request,
        "queue.html",
        query=query,
        flags=listed[: query.limit],
        more=len(listed) > query.limit,
        total=min(total, _MOST_COUNTED),
        uncounted=total > _MOST_COUNTED,
        sources=sources,
    )


@router.post("/decide")
def decide(
    request: Request, site: ThisSite, editor: Editor, form: Annotated[AnswerForm, Form()]
) -> Response:
    try:
        with site.writing() as db:
            decisions.decide(db, form.answer, editor)
    except AeneasError as error:
        with site.reading() as db:
            question = decisions.find_question(db, form.answer)
        context = {"error": error, "form": form, "question": question}
        return page(request, "undecided.html", status_of(error), **context)
    back = URL(form.back).replace(fragment=f"q-{form.question}")
    # The flag stays in its place in the queue until the next decision, so that it can be undone.
    return RedirectResponse(back.include_query_params(including=form.question), 303)


@router.get("/record")
def record(request: Request, site: ThisSite, query: Annotated[RecordQuery, Query()]) -> Response:
    with site.reading() as db:
        return page(request, "record.html", query=query, **vars(lookups.dossier(db, query)))


@router.get("/images/{digest}")
def image(site: ThisSite, digest: Annotated[str, Path(pattern="^[0-9a-f]{64}$")]) -> Response:
    with site.reading() as db:
        content = pictures.content(db, digest)
    if content is None:
        raise HTTPException(404, "There is no such image.")
    lasting = {"Cache-Control": "private, max-age=31536000, immutable"}
    return Response(previews.preview(content).jpeg, headers=lasting, media_type="image/jpeg")


@router.get("/search")
def find(request: Request, site: ThisSite, query: Annotated[SearchQuery, Query()]) -> Response:
    with site.reading() as db:
        matches = lookups.matches(db, query)
    if len(matches.named) == 1 and not matches.worded:
        return RedirectResponse(record_url(matches.named[0]), 303)
    return page(request, "search.html", query=query, matches=matches)


@router.get("/try")
def trial_form(request: Request) -> Response:
    return page(request, "try.html", attempt=Attempt(""))


@router.post("/try", max_body_size=LARGEST_UPLOAD)
def trial(request: Request, site: ThisSite, attempt: PostedAttempt) -> Response:
    try:
        attempt.check()
        found = site.predict(attempt)
    except AeneasError as error:
        return page(request, "try.html", status_of(error), attempt=attempt, error=error)
    preview = attempt.photograph and previews.preview(attempt.photograph)
    return page(request, "try.html", attempt=attempt, trial=found, preview=preview)


@router.get("/status")
def status(request: Request, site: ThisSite) -> Response:
    with site.reading() as db:
        return page(request, "status.html", **vars(lookups.overview(db)))


@router.get("/rates")
def rates(request: Request, site: ThisSite, query: Annotated[RateQuery, Query()]) -> Response:
    with site.reading() as db:
        listed = flags.rates(db, query.grouping, query.limit)
    return page(request, "rates.html", query=query, rates=listed)
