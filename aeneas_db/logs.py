"""Logs, on standard error: sentences for a person, and JSON lines for a collector."""

import logging
import sys

from pythonjsonlogger.json import JsonFormatter

_OURS = ("aeneas_db", "aeneas_workers")


def for_a_command() -> None:
    _configure(logging.Formatter("%(message)s"), logging.INFO)


def for_a_service(level: int = logging.INFO) -> None:
    """A record's `extra` values become fields of its JSON line."""
    formatter: logging.Formatter = JsonFormatter(
        ["levelname", "name", "process", "message"],
        rename_fields={"levelname": "level", "name": "logger"},
        timestamp=True,
    )
    if sys.stderr.isatty():
        formatter = logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S")
    _configure(formatter, level)


def _configure(formatter: logging.Formatter, level: int) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(formatter)
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for name in _OURS:
        logging.getLogger(name).setLevel(level)
