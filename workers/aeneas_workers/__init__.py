"""Celery workers, which join the database to the model."""
