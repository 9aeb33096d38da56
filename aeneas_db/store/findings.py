"""What a model found about one text: the form in which results are stored, read and printed."""

from dataclasses import dataclass, field
from enum import StrEnum

from aeneas_db.epigraphy.text import LacunaKind, Place


class State(StrEnum):
    WAITING = "waiting"
    DONE = "done"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Dating:
    mean: int
    median: int
    low: int  # low to high holds 80%
    high: int
    decades: list[float]  # 160 probabilities, from 800 BCE


@dataclass(frozen=True, slots=True)
class RankedProvince:
    province: str
    probability: float


@dataclass(frozen=True, slots=True)
class Attestation:
    """A record that has a reading on its stone, in a like context."""

    inscription_id: int
    source: str
    identifier: str


@dataclass(frozen=True, slots=True)
class Hypothesis:
    letters: str
    probability: float
    attested_in: list[Attestation] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Gap:
    kind: LacunaKind
    length: int | None
    place: Place
    text_start: int  # with text_end, a slice of the normal text
    text_end: int
    state: State
    reason: str | None = None
    hypotheses: list[Hypothesis] = field(default_factory=list)  # best first


class CheckKind(StrEnum):
    RESTORATION = "restoration"
    DATE = "date"
    PROVINCE = "province"


@dataclass(frozen=True, slots=True)
class Check:
    """An editor's supplement, date or province, weighed against the best alternative."""

    kind: CheckKind
    score: float  # from 0 to 1; the higher, the more suspect
    editor_reading: str
    suggestion: str | None  # None where nothing rivals the editor's reading
    reason: str | None = None
    attested_in: list[Attestation] = field(default_factory=list)  # for the suggestion
    # Where a supplement stands.
    place: Place | None = None
    text_start: int | None = None
    text_end: int | None = None


@dataclass(frozen=True, slots=True)
class Findings:
    state: State
    reason: str | None = None
    text: str | None = None  # the normal text
    date: Dating | None = None
    provinces: list[RankedProvince] = field(default_factory=list)  # best first
    gaps: list[Gap] = field(default_factory=list)
    # By task: "date" and "province" weigh each character of the normal text, and
    # "photograph" the cells of a square grid, row by row.
    saliency: dict[str, list[float]] = field(default_factory=dict)
    embedding: list[float] | None = None
    checks: list[Check] = field(default_factory=list)
    in_training: bool = False  # the model learned from this text, so it may merely remember
    corpus_version: int | None = None  # of the evidence that was weighed
