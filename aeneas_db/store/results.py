"""Writing a batch's findings, and reading one record's."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import TypeAdapter
from pydantic_core import to_json
from sqlalchemy import Connection, Row, text

from aeneas_db.errors import AeneasError
from aeneas_db.store.connection import reporting_mistakes
from aeneas_db.store.findings import Check, Findings, Gap, State
from aeneas_db.store.queue import Claim

# Rows of aeneas.gaps and aeneas.checks, and their attestations, in the shape of Findings.
_PLACE = """
    'place', CASE WHEN line IS NOT NULL THEN json_build_object(
        'line', line, 'start', edition_start - 1, 'end', edition_start - 1 + edition_length
    ) END,
    'text_start', text_start - 1,
    'text_end', text_start - 1 + text_length
"""
ATTESTATIONS = """
    ARRAY(
        SELECT json_build_object('inscription_id', id, 'source', source, 'identifier', identifier)
        FROM unnest(attesting_ids) WITH ORDINALITY cited (id, place)
        JOIN aeneas.inscription USING (id) ORDER BY place
    )
"""
# One statement, so that every part comes from the same annotation.
_READ = text(f"""
    SELECT json_build_object(
        'state', a.state,
        'reason', a.reason,
        'text', i.text,
        'date', (SELECT d FROM aeneas.dates d WHERE inscription_id = :id),
        'provinces', ARRAY(
            SELECT p FROM aeneas.provinces p WHERE inscription_id = :id ORDER BY rank
        ),
        'gaps', ARRAY(
            SELECT json_build_object(
                'kind', kind, 'length', length, 'state', state, 'reason', reason, {_PLACE},
                'hypotheses', ARRAY(
                    SELECT json_build_object(
                        'letters', letters, 'probability', probability,
                        'attested_in', {ATTESTATIONS}
                    )
                    FROM aeneas.restorations
                    WHERE inscription_id = :id AND gap = g.gap ORDER BY rank
                )
            )
            FROM aeneas.gaps g WHERE inscription_id = :id ORDER BY gap
        ),
        'checks', ARRAY(
            SELECT json_build_object(
                'kind', kind, 'score', score, 'editor_reading', editor_reading,
                'suggestion', suggestion, 'reason', reason, {_PLACE},
                'attested_in', {ATTESTATIONS}
            )
            FROM aeneas.checks WHERE inscription_id = :id ORDER BY number
        ),
        'in_training', a.in_training IS TRUE,
        'corpus_version', a.corpus_version,
        'saliency', (
            SELECT coalesce(json_object_agg(task, weights), '{{}}')
            FROM aeneas.saliency WHERE inscription_id = :id
        ),
        'embedding', (
            SELECT CAST(embedding AS real[])
            FROM aeneas.current_annotation JOIN aeneas.embedding USING (inscription_id, model_id)
            WHERE inscription_id = :id AND role = 'active'
        )
    )
    FROM aeneas.annotations a JOIN aeneas.inscription i ON i.id = a.inscription_id
    WHERE i.id = :id
""")
_FINDINGS = TypeAdapter(Findings)


def write(db: Connection, claim: Claim, findings: Mapping[tuple[int, int], Findings]) -> int:
    """End a claim with its findings, by inscription and model, and count those that were stored.

    Findings are dropped if their record has changed or gone, its claim has passed to another
    worker, or their model has been removed. A record that still lacks a result stays in the queue.
    """
    revisions = {record.id: record.revision for record in claim.records}
    results = [
        _encode({"inscription_id": record, "model_id": model}, revisions[record], found)
        for (record, model), found in findings.items()
    ]
    written = db.scalar(
        text("SELECT aeneas.write_results(:token, :ids, :results)"),
        {"token": claim.token, "ids": claim.ids, "results": f"[{','.join(results)}]"},
    )
    return int(written)


def read(db: Connection, inscription_id: int) -> Findings:
    """What the active model found about a record as it now stands."""
    found = db.scalar(_READ, {"id": inscription_id})
    if found is None:
        raise AeneasError(f"There is no inscription with the id {inscription_id}.")
    return _FINDINGS.validate_python(found)


def find_inscription(db: Connection, identifier: str, source: str | None = None) -> Row[Any]:
    """The one row of `aeneas.inscription` with this identifier."""
    query = text("""
        SELECT * FROM aeneas.inscription
        WHERE id = (SELECT aeneas.find_inscription(:identifier, :source))
    """)
    with reporting_mistakes():
        return db.execute(query, {"identifier": identifier, "source": source}).one()


def _encode(key: dict[str, int], revision: int, findings: Findings) -> str:
    try:
        return to_json(_result(key, revision, findings)).decode()
    except FloatingPointError:  # the database would refuse the whole batch
        reason = "the model gave a number that is not finite"
        return _encode(key, revision, Findings(State.FAILED, reason, findings.text))


def _result(key: dict[str, int], revision: int, findings: Findings) -> dict[str, Any]:
    """Findings as aeneas.store_results() takes them, under the names of the tables' columns."""
    result = {
        **key,
        "revision": revision,
        "state": findings.state,
        "reason": findings.reason,
        "text": findings.text,
        "provinces": [ranked.province for ranked in findings.provinces],
        "probabilities": _reals([ranked.probability for ranked in findings.provinces]),
        "gaps": [key | _gap_row(number, gap) for number, gap in enumerate(findings.gaps, 1)],
        "checks": [key | _check_row(n, check) for n, check in enumerate(findings.checks, 1)],
        "in_training": findings.in_training,
        "corpus_version": findings.corpus_version,
        "saliency": [
            {**key, "task": task, "weights": _reals(weights)}
            for task, weights in findings.saliency.items()
        ],
        "embedding": None if findings.embedding is None else _reals(findings.embedding, np.half),
    }
    if date := findings.date:
        result |= {"mean": date.mean, "median": date.median, "low": date.low, "high": date.high}
        result["decades"] = _reals(date.decades)
    return result


def _gap_row(number: int, gap: Gap) -> dict[str, Any]:
    cited = [(rank, a) for rank, h in enumerate(gap.hypotheses, 1) for a in h.attested_in]
    return _whereabouts(gap) | {
        "gap": number,
        "kind": gap.kind,
        "length": gap.length,
        "state": gap.state,
        "reason": gap.reason,
        "hypotheses": [hypothesis.letters for hypothesis in gap.hypotheses],
        "probabilities": _reals([hypothesis.probability for hypothesis in gap.hypotheses]),
        "attested_ranks": [rank for rank, _ in cited],
        "attesting_ids": [attestation.inscription_id for _, attestation in cited],
    }


def _check_row(number: int, check: Check) -> dict[str, Any]:
    return _whereabouts(check) | {
        "number": number,
        "kind": check.kind,
        "score": round(_finite([check.score], np.double)[0], 6),
        "editor_reading": check.editor_reading,
        "suggestion": check.suggestion,
        "reason": check.reason,
        "attesting_ids": [attestation.inscription_id for attestation in check.attested_in],
    }


def _whereabouts(part: Gap | Check) -> dict[str, Any]:
    if part.place is None or part.text_start is None or part.text_end is None:
        return {}
    return {
        "line": part.place.line,
        "edition_start": part.place.start + 1,
        "edition_length": part.place.end - part.place.start,
        "text_start": part.text_start + 1,
        "text_length": part.text_end - part.text_start,
    }


def _reals(numbers: Sequence[float], precision: type[np.floating] = np.single) -> str:
    """An array as one literal, which PostgreSQL reads far quicker than JSON's numbers."""
    return f"{{{to_json(_finite(numbers, precision))[1:-1].decode()}}}"


def _finite(numbers: Sequence[float], precision: type[np.floating]) -> list[float]:
    """Round here: PostgreSQL refuses a number too small or too large for its column."""
    with np.errstate(over="raise"):
        rounded = np.asarray(numbers, precision)
    if not np.isfinite(rounded).all():
        raise FloatingPointError
    listed: list[float] = rounded.tolist()
    return listed
