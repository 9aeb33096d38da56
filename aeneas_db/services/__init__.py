"""The embedded PostgreSQL and Valkey servers."""
