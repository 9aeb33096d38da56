"""Searches for the letters of gaps."""
