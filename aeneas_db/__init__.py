"""Aeneas inside PostgreSQL: the service around the model."""
