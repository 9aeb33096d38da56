"""What requests may carry, with the limits on it."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, model_validator

from aeneas_db.epigraphy.dates import MAX_YEAR
from aeneas_db.epigraphy.provinces import match_province
from aeneas_db.store.decisions import Answer, Choice
from aeneas_db.store.findings import CheckKind
from aeneas_db.store.flags import Grouping, Selection, Standing

LONGEST_READING, LONGEST_COMMENT = 500, 4000

Year = Annotated[int, Field(ge=-MAX_YEAR, le=MAX_YEAR, description="Negative for BCE.")]
Province = Annotated[str, AfterValidator(lambda name: match_province(name) or name)]
Limit = Annotated[int, Field(ge=1, le=200)]
QuestionKey = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]


class Parameters(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """A form sends the fields that were left empty too."""
        if isinstance(given, dict):
            return {name: value for name, value in given.items() if value != ""}
        return given


class PlaceAndTime(Parameters):
    province: Province | None = None
    not_before: Year | None = None
    not_after: Year | None = None

    @model_validator(mode="after")
    def _in_order(self) -> "PlaceAndTime":
        first, last = self.not_before, self.not_after
        if first is not None and last is not None and first > last:
            raise ValueError("the first year is later than the last; years BCE are negative")
        return self


class FlagQuery(PlaceAndTime):
    standing: Standing = "open"
    kind: CheckKind | None = None
    source: str | None = None
    identifier: str | None = None
    after: str | None = Field(
        None, pattern=r"^[0-9.e-]+_[0-9]+_[0-9]+$", description="The cursor of the last flag seen."
    )
    including: QuestionKey | None = Field(None, description="Listed whatever its standing.")
    limit: Limit = 20

    @property
    def selection(self) -> Selection:
        return Selection(**self.model_dump(exclude={"limit"}))


class RecordQuery(PlaceAndTime):
    """The province and years filter the parallels."""

    identifier: str
    source: str | None = None
    k: Limit = Field(10, description="How many parallels.")


class SearchQuery(Parameters):
    q: str = Field("", max_length=500, description="An identifier, or words.")
    offset: int = Field(0, ge=0, le=1_000_000)
    limit: Limit = 25


class RateQuery(Parameters):
    grouping: Grouping = "source"
    limit: Limit = 100


class PostedAnswer(Parameters):
    source: str
    identifier: str
    question: QuestionKey
    turn: int = Field(ge=1, lt=2**31, description="As the question or flag gave it.")
    decision: Choice
    reading: str | None = Field(None, max_length=LONGEST_READING)
    comment: str | None = Field(None, max_length=LONGEST_COMMENT)

    @property
    def answer(self) -> Answer:
        return Answer(**{name: getattr(self, name) for name in PostedAnswer.model_fields})


# A path of this site: a second slash or a backslash would start another's name.
LocalAddress = Annotated[str, Field(pattern=r"^/([a-z?][!-~]*)?$")]


class AnswerForm(PostedAnswer):
    decision: Choice = Choice.ACCEPTED
    accept: str | None = None  # a button has one value, so this stands for a choice and a reading
    back: LocalAddress = "/"

    @model_validator(mode="after")
    def _accepting(self) -> "AnswerForm":
        if self.decision is Choice.ACCEPTED:
            self.reading = self.accept
        return self
