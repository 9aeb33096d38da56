"""Editions, provinces and dates: pure functions around one parsed text."""
