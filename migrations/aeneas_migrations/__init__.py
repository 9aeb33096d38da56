"""Alembic revisions of the schema `aeneas`."""
