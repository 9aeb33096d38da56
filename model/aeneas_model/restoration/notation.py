"""The notation of DeepMind's notebook: `?` and `#` are restored, `-` and `_` are left lost."""

import re
import unicodedata

from aeneas_model.errors import ModelError
from aeneas_model.restoration.questions import LONGEST_GAP, Gap, Question


def read_notation(typed: str) -> Question:
    decomposed = unicodedata.normalize("NFD", typed.lower())
    text = " ".join(re.sub(r"[\u0300-\u036f!,;:·]", "", decomposed).split())
    if stranger := re.search(r"[^a-z0-9. ?#_-]", text):
        raise ModelError(f"{stranger[0]!r} has no place in Aeneas notation; is this text Leiden?")
    gaps = tuple(Gap(*run.span(), counted=run[0] != "#") for run in re.finditer(r"\?+|#", text))
    if sum(gap.end - gap.start for gap in gaps) > LONGEST_GAP:
        raise ModelError(f"at most {LONGEST_GAP} marks can be restored at once")
    return Question(text.replace("?", "-").replace("_", "#"), gaps)
