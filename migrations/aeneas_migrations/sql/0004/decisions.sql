-- What editors decided. Nothing here refers to a record or a model by key, so it outlives both.

CREATE FUNCTION aeneas.question_key(record aeneas.inscription, kind text, edition_start integer)
RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN left(encode(sha256(convert_to(
    json_build_array(
        record.source, record.identifier, record.leiden, kind,
        CASE kind
            WHEN 'date' THEN json_build_array(record.not_before, record.not_after)::text
            WHEN 'province' THEN record.province
            ELSE edition_start::text
        END
    )::text, 'UTF8'
)), 'hex'), 32);
COMMENT ON FUNCTION aeneas.question_key IS
    'Names a supplement, gap, date or province of a record, for as long as that and the edition stand.';


CREATE TABLE aeneas.decision (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    question text NOT NULL,
    turn integer NOT NULL CHECK (turn > 0),
    source text NOT NULL,
    identifier text NOT NULL,
    leiden text NOT NULL,
    kind text NOT NULL CHECK (kind IN ('restoration', 'gap', 'date', 'province')),
    edition_start integer,
    edition_length integer,
    editor_reading text NOT NULL,
    model text NOT NULL,
    suggestion text,
    decision text NOT NULL CHECK (decision IN ('accepted', 'typed', 'kept', 'deferred', 'undone')),
    reading text,
    editor text NOT NULL,
    comment text,
    decided_at timestamptz NOT NULL DEFAULT now(),
    CHECK ((reading IS NOT NULL) = (decision IN ('accepted', 'typed'))),
    -- Of two editors who saw the same turn, only one can take the next.
    UNIQUE (question, turn)
);
CREATE INDEX decision_record_idx ON aeneas.decision (identifier, source);
COMMENT ON TABLE aeneas.decision IS 'Every decision ever made. Rows can only be added.';
COMMENT ON COLUMN aeneas.decision.question IS 'What was decided on; see aeneas.question_key().';
COMMENT ON COLUMN aeneas.decision.turn IS 'Counts the decisions on one question; the last stands.';
COMMENT ON COLUMN aeneas.decision.leiden IS 'The edition as it then was.';
COMMENT ON COLUMN aeneas.decision.kind IS 'restoration (a supplement), gap, date or province.';
COMMENT ON COLUMN aeneas.decision.edition_start IS 'For a supplement or gap: as in aeneas.gaps.';
COMMENT ON COLUMN aeneas.decision.editor_reading IS 'What the record had; for a gap, - or #.';
COMMENT ON COLUMN aeneas.decision.model IS 'The model whose results were shown.';
COMMENT ON COLUMN aeneas.decision.suggestion IS 'What that model ranked first.';
COMMENT ON COLUMN aeneas.decision.decision IS
    'accepted (a reading of the model), typed, kept, deferred, or undone, which reopens the question.';
COMMENT ON COLUMN aeneas.decision.reading IS 'What was accepted or typed.';
COMMENT ON COLUMN aeneas.decision.editor IS 'Who decided.';


CREATE FUNCTION aeneas.keep_decisions() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    RAISE 'Decisions can only be added: undo one by adding another.'
        USING ERRCODE = 'insufficient_privilege';
END $$;
COMMENT ON FUNCTION aeneas.keep_decisions IS 'Refuses to change or remove a decision.';

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON aeneas.decision
    FOR EACH STATEMENT EXECUTE FUNCTION aeneas.keep_decisions();


CREATE VIEW aeneas.standing_decision AS
SELECT d.*
FROM aeneas.decision d
WHERE d.decision <> 'undone' AND NOT EXISTS (
    SELECT FROM aeneas.decision later WHERE later.question = d.question AND later.turn > d.turn
);
COMMENT ON VIEW aeneas.standing_decision IS
    'The last decision on each question, unless it was undone. The record may have changed since.';


CREATE VIEW aeneas.accepted_changes AS
SELECT i.id AS inscription_id, d.source, d.identifier, d.kind, d.edition_start, d.edition_length,
    d.editor_reading, d.reading, d.editor, d.decided_at, d.comment
FROM aeneas.standing_decision d
JOIN aeneas.inscription i USING (source, identifier)
WHERE d.reading IS NOT NULL AND d.question = aeneas.question_key(i, d.kind, d.edition_start);
COMMENT ON VIEW aeneas.accepted_changes IS
    'The readings that editors accepted or typed, for records as they now stand.';
COMMENT ON COLUMN aeneas.accepted_changes.kind IS 'restoration, gap, date or province.';
COMMENT ON COLUMN aeneas.accepted_changes.edition_start IS
    'As in aeneas.gaps; null for a date or province.';
COMMENT ON COLUMN aeneas.accepted_changes.reading IS
    'Letters as in the normal text, years as in "-27 to 14", or the name of a province.';
