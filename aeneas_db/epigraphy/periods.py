"""Years and ranges of years, worded for a reader."""


def word_year(year: int) -> str:
    return f"{-year} BCE" if year < 0 else f"{year} CE"


def word_period(first: int | None, last: int | None) -> str:
    """Empty for a range that is open at both ends."""
    match first, last:
        case int(), int() if first == last:
            return word_year(first)
        case int(), int() if (first < 0) == (last < 0):
            return f"{abs(first)}–{word_year(last)}"
        case int(), int():
            return f"{word_year(first)} to {word_year(last)}"
        case int(), None:
            return f"{word_year(first)} or later"
        case None, int():
            return f"{word_year(last)} or earlier"
    return ""
