"""Errors as answers: a page for a browser, and JSON for a program."""

import logging
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from psycopg.errors import InsufficientPrivilege, ReadOnlySqlTransaction
from sqlalchemy.exc import DBAPIError, OperationalError
from starlette.exceptions import HTTPException

from aeneas_db.errors import AeneasError
from aeneas_db.store.decisions import ConflictError
from aeneas_db.web.templating import here, page

log = logging.getLogger(__name__)

EXPECTED = (AeneasError, HTTPException, RequestValidationError, DBAPIError)
_FOR_PROGRAMS = ("/api/", "/health", "/metrics")


def status_of(mistake: AeneasError) -> int:
    return 409 if isinstance(mistake, ConflictError) else 422


async def refuse(request: Request, error: Exception) -> Response:
    refusal = _as_http(error)
    status, message = refusal.status_code, refusal.detail
    if request.url.path.startswith(_FOR_PROGRAMS):
        return JSONResponse({"detail": message}, status, refusal.headers)
    if status == 401:
        back = here(request) if request.method == "GET" else "/"
        return RedirectResponse(f"/sign-in?{urlencode({'back': back})}", 303)
    return page(request, "refusal.html", status, message=message)


def _as_http(error: Exception) -> HTTPException:
    match error:
        case HTTPException():
            return error
        case AeneasError():
            return HTTPException(status_of(error), str(error))
        case RequestValidationError():
            faults = (f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
            return HTTPException(422, "; ".join(faults))
        case OperationalError():
            log.warning("The database is not available: %s", str(error.orig).partition("\n")[0])
            return HTTPException(503, "The database is not available.")
        case DBAPIError(orig=InsufficientPrivilege() | ReadOnlySqlTransaction()):
            return HTTPException(403, "The site's role in the database may not do that.")
    raise error
