"""The questions that a record puts to an editor, and the decisions on them."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime
from enum import StrEnum

from sqlalchemy import Connection, text

from aeneas_db.errors import AeneasError
from aeneas_db.store.typed_readings import normalise


class ConflictError(AeneasError):
    """A question is no longer as the editor saw it."""


class Choice(StrEnum):
    ACCEPTED = "accepted"
    TYPED = "typed"
    KEPT = "kept"
    DEFERRED = "deferred"
    UNDONE = "undone"


@dataclass(frozen=True)
class Question:
    """A supplement, gap, date or province, with the decision that stands on it, if any."""

    source: str
    identifier: str
    question: str  # its key
    turn: int  # of the next decision
    kind: str
    number: int  # among the record's gaps, or its checks
    edition_start: int | None
    edition_length: int | None
    editor_reading: str
    suggestions: list[str]
    model: str
    decision: str | None
    reading: str | None
    editor: str | None
    decided_at: datetime | None
    comment: str | None


@dataclass(frozen=True)
class Answer:
    """An editor's reply to a question, quoting its key and turn."""

    source: str
    identifier: str
    question: str
    turn: int
    decision: Choice
    reading: str | None = None  # what is accepted or typed
    comment: str | None = None


@dataclass(frozen=True)
class Decision:
    id: int
    source: str
    identifier: str
    question: str
    turn: int
    leiden: str
    kind: str
    edition_start: int | None
    edition_length: int | None
    editor_reading: str
    model: str
    suggestion: str | None
    decision: str
    reading: str | None
    editor: str
    comment: str | None
    decided_at: datetime
    stands: bool  # neither undone nor followed by another
    outdated: bool  # the record has changed since


_QUESTIONS = text("""
    SELECT i.source, i.identifier, key AS question, q.*,
        (SELECT count(*) + 1 FROM aeneas.decision WHERE question = key) AS turn,
        d.decision, d.reading, d.editor, d.decided_at, d.comment
    FROM aeneas.inscription i
    CROSS JOIN LATERAL (
        SELECT kind, number, edition_start, edition_length, editor_reading, model,
            array_remove(ARRAY[suggestion], NULL) AS suggestions
        FROM aeneas.checks WHERE inscription_id = i.id
        UNION ALL
        SELECT 'gap', gap, edition_start, edition_length,
            coalesce(substr(i.text, text_start, text_length), ''), model,
            ARRAY(
                SELECT letters FROM aeneas.restorations
                WHERE inscription_id = i.id AND gap = g.gap ORDER BY rank
            )
        FROM aeneas.gaps g WHERE inscription_id = i.id
    ) q
    CROSS JOIN aeneas.question_key(i, q.kind, q.edition_start) key
    LEFT JOIN aeneas.standing_decision d ON d.question = key
    WHERE i.source = :source AND i.identifier = :identifier
    ORDER BY q.kind = 'gap', q.number
""")
_HISTORY = text("""
    SELECT d.*, EXISTS (SELECT FROM aeneas.standing_decision WHERE id = d.id) AS stands,
        d.question <> aeneas.question_key(i, d.kind, d.edition_start) AS outdated
    FROM aeneas.decision d LEFT JOIN aeneas.inscription i USING (source, identifier)
    WHERE source = :source AND identifier = :identifier
    ORDER BY d.id DESC
""")
_ADD = """
    INSERT INTO aeneas.decision (
        question, turn, decision, reading, editor, comment, source, identifier, leiden,
        kind, edition_start, edition_length, editor_reading, model, suggestion
    )
    SELECT :question, :turn, :decision, :reading, :editor, :comment, source, identifier, leiden,
        {subject}
    ON CONFLICT (question, turn) DO NOTHING
    RETURNING id
"""
_DECIDE = _ADD.format(
    subject="""
        :kind, :edition_start, :edition_length, :editor_reading, :model, :suggestion
        FROM aeneas.inscription i
        WHERE source = :source AND identifier = :identifier
            AND aeneas.question_key(i, :kind, :edition_start) = :question
    """
)
# From the decision itself, so that it can be undone while its record has no results.
_UNDO = _ADD.format(
    subject="""
        kind, edition_start, edition_length, editor_reading, model, suggestion
        FROM aeneas.standing_decision
        WHERE source = :source AND identifier = :identifier
            AND question = :question AND turn = :turn - 1
    """
)


def questions(db: Connection, source: str, identifier: str) -> list[Question]:
    """A record's checks, then its gaps."""
    rows = db.execute(_QUESTIONS, {"source": source, "identifier": identifier})
    return [Question(**row) for row in rows.mappings()]


def find_question(db: Connection, answer: Answer) -> Question | None:
    asked = questions(db, answer.source, answer.identifier)
    return next((each for each in asked if each.question == answer.question), None)


def history(db: Connection, source: str, identifier: str) -> list[Decision]:
    """Every decision on a record, the latest first."""
    rows = db.execute(_HISTORY, {"source": source, "identifier": identifier})
    return [Decision(**row) for row in rows.mappings()]


def decide(db: Connection, answer: Answer, editor: str) -> Decision:
    """Add a decision, unless another has taken its turn or the record has changed."""
    answer = replace(answer, comment=(answer.comment or "").strip() or None)
    values = {**asdict(answer), "editor": editor, "reading": None}
    added = None
    if answer.decision is Choice.UNDONE:
        added = db.scalar(text(_UNDO), values)
    elif (asked := find_question(db, answer)) and asked.turn == answer.turn:
        values["reading"] = _reading(asked, answer)
        values["suggestion"] = next(iter(asked.suggestions), None)
        added = db.scalar(text(_DECIDE), asdict(asked) | values)
    past = history(db, answer.source, answer.identifier)
    if added is None:
        raise ConflictError(_why_refused(answer, past))
    return next(decision for decision in past if decision.id == added)


def _reading(asked: Question, answer: Answer) -> str | None:
    match answer.decision:
        case Choice.TYPED:
            reading = normalise(asked.kind, answer.reading or "")
            if reading == asked.editor_reading:
                raise AeneasError("That is what the edition has: keep it instead.")
            return reading
        case Choice.ACCEPTED if answer.reading in asked.suggestions:
            return answer.reading
        case Choice.ACCEPTED if answer.reading is None:
            raise AeneasError("Give the suggestion that is accepted as the reading.")
        case Choice.ACCEPTED:
            raise ConflictError(f'The model does not now suggest "{answer.reading}".')
    return None


def _why_refused(answer: Answer, past: list[Decision]) -> str:
    last = next((decision for decision in past if decision.question == answer.question), None)
    if last and last.turn >= answer.turn:
        return f"{last.editor} answered this question first ({last.decision})."
    if answer.decision is Choice.UNDONE:
        return "There is no such decision to undo."
    return "The record or its results have changed: look at it again."
