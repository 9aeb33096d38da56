"""The application, put together."""

from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.middleware import Middleware
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.staticfiles import StaticFiles

from aeneas_db.web import access, api, monitoring, pages, refusals
from aeneas_db.web.guards import SameOriginMiddleware
from aeneas_db.web.site import Site

LOOPBACK = ("127.0.0.1", "::1", "localhost")
_LARGEST_FORM = 100_000  # bytes; the routes that take a photograph allow more


def create_app(site: Site) -> FastAPI:
    # Without accounts, a foreign name that is made to resolve to loopback must get nothing.
    hosts = [f"[{name}]" if ":" in name else name for name in LOOPBACK]
    app = FastAPI(
        title="aeneas-db",
        summary="Latin inscriptions, what the model finds about them, and editors' decisions.",
        version=version("aeneas-db"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # both viewers load their scripts from other hosts
        redoc_url=None,
        max_body_size=_LARGEST_FORM,
        middleware=[
            Middleware(SameOriginMiddleware),
            Middleware(TrustedHostMiddleware, allowed_hosts=hosts if site.sole_editor else ["*"]),
        ],
        exception_handlers=dict.fromkeys(refusals.EXPECTED, refusals.refuse),
    )
    app.state.site = site
    for router in (pages.router, api.router):
        app.include_router(router, dependencies=[Depends(access.require_editor)])
    app.include_router(access.router)
    app.include_router(monitoring.router)
    app.mount("/static", StaticFiles(packages=[("aeneas_db.web", "static")]))
    return app
