"""Who is asking: the sole editor of a site on loopback, or the holder of an account."""

from base64 import b64decode
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.security.http import HTTPAuthorizationCredentials, HTTPBase

from aeneas_db.store import accounts
from aeneas_db.web.parameters import LocalAddress
from aeneas_db.web.site import Site, ThisSite
from aeneas_db.web.templating import page

_COOKIE = "aeneas_session"
# FastAPI's HTTPBasic reads only ASCII, which many names and passwords are not.
_BASIC = HTTPBase(
    scheme="basic", scheme_name="account", description="Not needed on loopback.", auto_error=False
)

router = APIRouter(include_in_schema=False)


def require_editor(
    request: Request,
    site: ThisSite,
    authorization: Annotated[HTTPAuthorizationCredentials | None, Depends(_BASIC)],
) -> str:
    name = site.sole_editor or _account(site, request.cookies.get(_COOKIE), authorization)
    if name is None:
        challenge = {"WWW-Authenticate": 'Basic realm="aeneas-db", charset="UTF-8"'}
        raise HTTPException(401, "Give the name and password of an account.", challenge)
    request.state.editor = name
    return name


Editor = Annotated[str, Depends(require_editor)]


@router.get("/sign-in")
def sign_in_page(request: Request, site: ThisSite, back: LocalAddress = "/") -> Response:
    if site.sole_editor:
        return RedirectResponse(back, 303)
    return page(request, "sign_in.html", back=back, name="", refused=False)


@router.post("/sign-in")
def sign_in(
    request: Request,
    site: ThisSite,
    name: Annotated[str, Form()] = "",
    password: Annotated[str, Form()] = "",
    back: Annotated[LocalAddress, Form()] = "/",
) -> Response:
    with site.writing() as db:
        if not accounts.verify(db, name, password):
            return page(request, "sign_in.html", 403, back=back, name=name, refused=True)
        token = accounts.open_session(db, name)
    response = RedirectResponse(back, 303)
    response.set_cookie(
        _COOKIE,
        token,
        max_age=int(accounts.SESSION_LENGTH.total_seconds()),
        secure=request.url.scheme == "https",
        httponly=True,
        samesite="lax",
    )
    return response


@router.post("/sign-out")
def sign_out(request: Request, site: ThisSite) -> Response:
    with site.writing() as db:
        accounts.close_session(db, request.cookies.get(_COOKIE, ""))
    response = RedirectResponse("/sign-in", 303)
    response.delete_cookie(_COOKIE)
    return response


def _account(
    site: Site, token: str | None, authorization: HTTPAuthorizationCredentials | None
) -> str | None:
    with site.reading() as db:
        if authorization is None or authorization.scheme.lower() != "basic":
            return accounts.session_holder(db, token) if token else None
        try:
            name, _, password = b64decode(authorization.credentials).decode().partition(":")
        except ValueError:
            return None
        return name if accounts.verify(db, name, password) else None
