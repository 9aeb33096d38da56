"""An edition as a model reads it, and the way back from the model's answers."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.scripts import latin_positions, main_script
from aeneas_db.epigraphy.text import LOST_LETTER, LOST_STRETCH, Lacuna, LacunaKind, Supplement, Text
from aeneas_model.restoration.questions import LONGEST_GAP, Gap, Question

SHORTEST_TEXT = 25  # characters, as in the paper


@dataclass(frozen=True)
class Passage:
    text: Text  # as the database has it
    characters: str  # its Latin, in the model's rendering
    origins: list[int]  # of those characters in the edition
    gaps: list[Gap | str]  # for each of the text's lacunae: what to restore, or why not
    supplements: dict[int, tuple[int, int]]  # by index, those in its Latin, as slices of it

    @classmethod
    def of(cls, edition: str, *, later_expansions: bool) -> "Passage":
        text = read_leiden(edition)
        rendered = read_leiden(edition, later_expansions=True) if later_expansions else text
        characters = list(rendered.characters)
        for lacuna in rendered.lacunae:
            if lacuna.kind is LacunaKind.ESTIMATED:
                # To the model, a length that is only estimated is unknown within bounds.
                surplus = [""] * (lacuna.end - lacuna.start - 1)
                characters[lacuna.start : lacuna.end] = [LOST_STRETCH, *surplus]
        kept = [index for index in latin_positions(rendered) if characters[index]]
        latin = "".join(characters[index] for index in kept)
        gaps = [
            _gap(lacuna, latin, bisect_left(kept, lacuna.start), bisect_left(kept, lacuna.end))
            for lacuna in rendered.lacunae
        ]
        supplements = {}
        for number, supplement in enumerate(rendered.supplements):
            start, end = bisect_left(kept, supplement.start), bisect_left(kept, supplement.end)
            if end - start == supplement.end - supplement.start:
                supplements[number] = start, end
        return cls(text, latin, [rendered.origins[index] for index in kept], gaps, supplements)

    @property
    def unfit(self) -> str | None:
        """Why the text can't be annotated, if it can't."""
        lost = self.characters.count(LOST_LETTER) + self.characters.count(LOST_STRETCH)
        length = len(self.characters) - lost
        if length >= SHORTEST_TEXT:
            return None
        if (script := main_script(self.text)) not in (None, "Latin"):
            return f"not Latin: the text is {script}"
        return f"too short: under {SHORTEST_TEXT} characters of Latin"

    @property
    def questions(self) -> list[Question]:
        """One for each gap that can be restored."""
        return [Question(self.characters, (gap,)) for gap in self.gaps if isinstance(gap, Gap)]

    def slice_of_normal(self, part: Lacuna | Supplement) -> tuple[int, int]:
        """Where a part's characters stand in the normal text, which has brackets too."""
        brackets = 2 * bisect_right(self.text.supplements, part.start, key=lambda s: s.end)
        brackets += isinstance(part, Supplement)
        return part.start + brackets, part.end + brackets

    def weights_of_normal(self, weights: Sequence[float]) -> list[float]:
        """Weights of `characters` as weights of the normal text, 0 for what the model left out."""
        read = zip(self.characters, self.origins, weights, strict=True)
        by_origin: dict[int | None, float] = {at: weight for c, at, weight in read if c.isalpha()}
        origins = iter(self.text.origins)
        aligned = ((c, None if c in "[]" else next(origins)) for c in self.text.normal)
        return [by_origin.get(origin, 0.0) if c.isalpha() else 0.0 for c, origin in aligned]


def _gap(lacuna: Lacuna, latin: str, start: int, end: int) -> Gap | str:
    if start == end:
        return "not in the Latin part of the text"
    length = lacuna.length or 0
    if length > LONGEST_GAP:
        return f"too long: more than {LONGEST_GAP} letters are lost"
    match lacuna.kind:
        case LacunaKind.COUNTED | LacunaKind.UNKNOWN:
            return Gap(start, end, counted=lacuna.kind is LacunaKind.COUNTED)
        case LacunaKind.ESTIMATED:
            margin = max(length // 4, 1)
            return Gap(start, end, False, max(length - margin, 1), length + margin)
        case LacunaKind.LINES:
            return "whole lines are lost"
        case LacunaKind.START | LacunaKind.END:
            if (latin[max(start - 1, 0) : start] + latin[end : end + 1]).isalpha():
                return Gap(start, end, counted=False, within_word=True)
            return f"the {lacuna.kind} of the text is lost, with no broken word to complete"
