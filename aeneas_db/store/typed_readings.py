"""What an editor types, in the form that the model's suggestions have."""

from aeneas_db.epigraphy.dates import read_date
from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.provinces import match_province
from aeneas_db.errors import AeneasError


def normalise(kind: str, typed: str) -> str:
    if not (typed := typed.strip()):
        raise AeneasError("Type the reading first.")
    return {"date": _years, "province": _province}.get(kind, _letters)(typed)


def _letters(typed: str) -> str:
    text = read_leiden(typed)
    if text.problems:
        raise AeneasError(f"In that reading, {text.problems[0].message}.")
    if text.lacunae or not text.characters:
        raise AeneasError("Type the letters that stood on the stone, with no gap among them.")
    return text.characters


def _years(typed: str) -> str:
    first, last = read_date(typed) or (None, None)
    if first is None or last is None:
        raise AeneasError(
            f'"{typed}" is not a date with two ends: try "101 to 200", "27 BC to AD 14" '
            'or "2nd century".'
        )
    return f"{first} to {last}"


def _province(typed: str) -> str:
    if not (province := match_province(typed)):
        raise AeneasError(f'"{typed}" is not one of the provinces or Italian regions.')
    return province
