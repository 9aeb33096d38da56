"""What is asked of an annotator."""

from collections.abc import Sequence
from dataclasses import dataclass

from aeneas_db.store.witnesses import Edition


@dataclass(frozen=True)
class Stone:
    edition: str
    photograph: bytes | None = None
    # As catalogued. No prediction looks at these; they are there to be checked.
    province: str | None = None
    not_before: int | None = None
    not_after: int | None = None
    editions: Sequence[Edition] = ()  # its records: none of them is evidence for it
