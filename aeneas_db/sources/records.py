"""What reading a file yields."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class Verdict(StrEnum):
    """Whether an image is fit for the model."""

    PHOTOGRAPH = "photograph"
    DRAWING = "drawing"
    BLURRED = "blurred"


@dataclass(frozen=True, slots=True)
class Image:
    name: str
    content: bytes  # the file as it came
    media_type: str
    width: int
    height: int
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class OriginalPart:
    """A piece of an imported file's bytes. A file's parts come before its records."""

    digest: bytes  # SHA-256 of the whole file
    number: int  # from 0
    content: bytes


@dataclass(frozen=True, slots=True)
class Record:
    """One inscription as its source catalogues it."""

    source: str
    identifier: str
    leiden: str
    tm_id: int | None = None
    province: str | None = None  # one of the 62
    province_wording: str | None = None
    not_before: int | None = None
    not_after: int | None = None
    date_wording: str | None = None  # with no years beside it, a date that was not understood
    cross_references: tuple[str, ...] = ()  # the stone's identifiers in other sources
    metadata: Mapping[str, Any] = field(default_factory=dict)
    images: tuple[Image, ...] = ()  # best first
    missing_images: tuple[str, ...] = ()  # links to files that are not in the import
    file_number: int = field(default=0, compare=False)  # its file's place in the import
    location: str = ""  # the file, and the member or row in it
    original_digest: bytes | None = None
    warnings: tuple[str, ...] = ()  # what was wrong but did not stop the record


@dataclass(frozen=True, slots=True)
class Illustration:
    """An image from a folder, for the records that have the identifier it is named by."""

    identifiers: tuple[str, ...]  # what its name may stand for, likeliest first
    image: Image


@dataclass(frozen=True, slots=True)
class Refusal:
    """A file or row that could not be read."""

    location: str
    cause: str


Item = Record | OriginalPart | Illustration | Refusal
