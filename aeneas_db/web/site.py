"""What the site is given to work with."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from sqlalchemy import Connection, Engine

from aeneas_db.store.connection import reporting_mistakes
from aeneas_db.web.trials import Attempt, Trial


@dataclass(frozen=True)
class Site:
    engine: Engine
    predict: Callable[[Attempt], Trial]  # raises AeneasError for a user's mistake
    sole_editor: str | None  # who uses a site on loopback; None where everyone signs in

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One snapshot, so that the parts of a page agree while workers write."""
        with reporting_mistakes(), self.engine.connect() as db:
            yield db.execution_options(isolation_level="REPEATABLE READ")

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with reporting_mistakes(), self.engine.begin() as db:
            yield db


async def _site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


ThisSite = Annotated[Site, Depends(_site_of)]
