"""The errors that only mean that a server is away."""

import psycopg
import sqlalchemy.exc

from aeneas_db.errors import AeneasError


class BrokerError(AeneasError):
    pass


OUTAGES = (BrokerError, sqlalchemy.exc.OperationalError, psycopg.OperationalError)
