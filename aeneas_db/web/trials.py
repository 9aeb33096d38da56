"""Trying the model on a text that is not stored."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Form, UploadFile

from aeneas_db.errors import AeneasError
from aeneas_db.sources.limits import MB
from aeneas_db.sources.photographs import read_image
from aeneas_db.store.findings import Findings
from aeneas_db.store.parallels import Parallel

LONGEST_TEXT = 50_000  # characters; room for an EpiDoc file
LARGEST_UPLOAD = 32 * MB


@dataclass(frozen=True)
class Attempt:
    text: str
    photograph: bytes | None = None
    notation: bool = False

    def check(self) -> None:
        """Refuse what is unfit before the model has to load."""
        if not self.text.strip():
            raise AeneasError("Type or paste a text.")
        if len(self.text) > LONGEST_TEXT:
            raise AeneasError(f"The text is longer than the limit of {LONGEST_TEXT:,} characters.")
        if self.photograph:
            try:
                read_image("", self.photograph)
            except AeneasError as error:
                raise AeneasError(f"The photograph can't be read: {error}.") from error


@dataclass(frozen=True)
class JointReading:
    """In Aeneas notation, the letters of all gaps together."""

    letters: list[str]
    probability: float


@dataclass(frozen=True)
class Explanation:
    """What a best reading rests on: a weight for each character of the restored text."""

    text: str
    weights: list[float]
    restored: list[int]  # the positions of the reading's letters, from 0


@dataclass(frozen=True)
class Trial:
    findings: Findings
    readings: list[JointReading]
    explanations: list[Explanation]
    parallels: list[Parallel]


def _attempt(
    text: Annotated[str, Form(description="Leiden, EpiDoc or Aeneas notation.")] = "",
    notation: Annotated[bool, Form(description="The text is in Aeneas notation.")] = False,
    photograph: UploadFile | None = None,
) -> Attempt:
    content = photograph.file.read() if photograph else None
    return Attempt(text.replace("\r\n", "\n"), content or None, notation)


PostedAttempt = Annotated[Attempt, Depends(_attempt)]
