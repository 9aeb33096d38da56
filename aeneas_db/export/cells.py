"""Cells of CSV that a spreadsheet shows as they are."""

import re

# What a spreadsheet would run as a formula. A negative number is only a number.
_FORMULA = re.compile(r"(?!-[\d.]+(e[-+]?\d+)?$)[=+\-@\t\r]")


def without_formula(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell
