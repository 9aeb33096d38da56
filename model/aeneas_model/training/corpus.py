"""The corpus file that `aeneas-db dataset` writes: a header, then one text a line."""

import hashlib
import io
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import PIL.Image
import pydantic

from aeneas_model.errors import ModelError
from aeneas_model.evidence.concordance import Witness

Split = Literal["train", "validation", "test"]


class Header(pydantic.BaseModel):
    format: Literal["aeneas-corpus"]
    version: Literal[1]
    provinces: tuple[str, ...]
    conjectures: bool
    names: tuple[str, ...] = ()  # words that its editions capitalise


class Entry(pydantic.BaseModel):
    id: str
    split: Split
    text: str
    province: str | None = None
    not_before: int | None = None
    not_after: int | None = None
    image: pydantic.Base64Bytes | None = None

    @property
    def characters(self) -> str:
        return self.text.replace("[", "").replace("]", "")

    @property
    def years(self) -> tuple[int, int] | None:
        """The catalogued range. One that is open at either end says too little to count."""
        if self.not_before is None or self.not_after is None:
            return None
        return self.not_before, self.not_after

    def photograph(self) -> PIL.Image.Image | None:
        return PIL.Image.open(io.BytesIO(self.image)) if self.image else None


@dataclass(frozen=True)
class Corpus:
    header: Header
    entries: list[Entry]
    digest: str

    @classmethod
    def read(cls, path: Path) -> "Corpus":
        content = path.read_bytes()
        first, *lines = content.splitlines() or [b""]
        number, entries = 1, []
        try:
            header = Header.model_validate_json(first)
            for number, line in enumerate(lines, 2):
                entry = Entry.model_validate_json(line)
                if entry.province and entry.province not in header.provinces:
                    raise ModelError(f"{path}, line {number}: unknown province {entry.province!r}")
                entries.append(entry)
        except pydantic.ValidationError as error:
            raise ModelError(
                f"{path}, line {number}: not a corpus as `aeneas-db dataset` writes it"
            ) from error
        return cls(header, entries, hashlib.sha256(content).hexdigest())

    def split(self, name: Split, sources: Collection[str] = ()) -> list[Entry]:
        """The texts of a split; if `sources` are named, only theirs."""
        prefixes = tuple(f"{source}/" for source in sources) or ""
        return [e for e in self.entries if e.split == name and e.id.startswith(prefixes)]

    def witnesses(self, split: Split = "train") -> list[Witness]:
        """A split's texts, as a database that held them would give evidence."""
        return [Witness(entry.text, entry.province, entry.years) for entry in self.split(split)]
