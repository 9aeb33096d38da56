"""The templates, and what they may call."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse

from aeneas_db.epigraphy.dates import read_date
from aeneas_db.epigraphy.periods import word_period, word_year
from aeneas_db.epigraphy.provinces import PROVINCES
from aeneas_db.web import charts, editions, geography, parameters


def page(request: Request, template: str, status: int = 200, /, **context: Any) -> HTMLResponse:
    signed_in = getattr(request.state, "editor", None)
    html = _TEMPLATES.get_template(template).render(request=request, editor=signed_in, **context)
    return HTMLResponse(html, status)


def record_url(named: Any) -> str:
    """In the query, since an identifier may hold slashes or be "..". Takes whatever names one."""
    return f"/record?{urlencode({'source': named.source, 'identifier': named.identifier})}"


def here(request: Request, **changes: object) -> str:
    """The page's own address with some parameters changed, or dropped by None."""
    given = {**request.query_params, "including": None, **changes}
    query = urlencode({name: value for name, value in given.items() if value not in (None, "")})
    return request.url.path + (query and f"?{query}")


def _worded(reading: str, kind: str) -> str:
    if kind == "date":
        return word_period(*years) if (years := read_date(reading)) else reading
    return reading if kind == "province" else f"[{reading}]"


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.095 or not share else f"{share:.1%}"


def _moment(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%-d %b %Y, %H:%M} UTC"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("aeneas_db.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "worded": _worded,
    "percent": _percent,
    "moment": _moment,
    "year": word_year,
    "thousands": "{:,}".format,
    "url": record_url,
}
_TEMPLATES.globals.update(
    here=here,
    period=word_period,
    charts=charts,
    editions=editions,
    geography=geography,
    parameters=parameters,
    PROVINCES=PROVINCES,
)
