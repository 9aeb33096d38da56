-- Flags are checks seen through a threshold, so changing one needs no new annotation.

CREATE TABLE aeneas.threshold (
    kind text PRIMARY KEY CHECK (kind IN ('restoration', 'date', 'province')),
    score real NOT NULL DEFAULT 0.5 CHECK (score BETWEEN 0 AND 1)
);
INSERT INTO aeneas.threshold (kind) VALUES ('restoration'), ('date'), ('province');
ANALYZE aeneas.threshold;  -- too small for autovacuum ever to do it
COMMENT ON TABLE aeneas.threshold IS 'For each kind of check, the lowest score that is a flag.';


-- Over the tables, not aeneas.checks: the two subqueries let an index give the most suspect first.
CREATE VIEW aeneas.flags AS
SELECT i.source, i.identifier, c.kind, c.score, c.editor_reading, c.suggestion, c.reason,
    d.decision, d.reading, d.editor, d.decided_at, d.comment,
    aeneas.identifiers_of(c.attesting_ids) AS attested_in, c.attesting_ids,
    c.number, c.line, c.edition_start, c.edition_length, c.text_start, c.text_length,
    i.province, i.not_before, i.not_after,
    aeneas.question_key(i, c.kind, c.edition_start) AS question,
    (SELECT name FROM aeneas.model WHERE role = 'active') AS model, c.inscription_id
FROM aeneas.check_result c
JOIN aeneas.threshold t ON t.kind = c.kind AND c.score >= t.score
JOIN aeneas.annotation a USING (inscription_id, model_id)
JOIN aeneas.inscription i ON i.id = a.inscription_id AND i.revision = a.revision
-- The key implies the names, but with them a plan can start from the decisions, or spare the hash.
LEFT JOIN aeneas.standing_decision d ON d.source = i.source AND d.identifier = i.identifier
    AND d.question = aeneas.question_key(i, c.kind, c.edition_start)
WHERE c.model_id = (SELECT id FROM aeneas.model WHERE role = 'active')
    AND c.score >= (SELECT min(score) FROM aeneas.threshold);
COMMENT ON VIEW aeneas.flags IS 'Those of aeneas.checks whose score reaches aeneas.threshold.';
COMMENT ON COLUMN aeneas.flags.kind IS 'restoration, date or province.';
COMMENT ON COLUMN aeneas.flags.score IS 'From 0 to 1; the higher, the more suspect.';
COMMENT ON COLUMN aeneas.flags.decision IS 'accepted, typed, kept or deferred; null while open.';
COMMENT ON COLUMN aeneas.flags.reading IS 'What was accepted or typed.';
COMMENT ON COLUMN aeneas.flags.editor IS 'Who decided.';
COMMENT ON COLUMN aeneas.flags.province IS 'The catalogued province.';
COMMENT ON COLUMN aeneas.flags.question IS 'Its key in aeneas.decision.';


CREATE VIEW aeneas.flag_rates AS
WITH by_record AS (
    SELECT inscription_id, kind, c.checked, f.flagged, f.open, f.accepted, f.typed, f.kept, f.deferred
    FROM (SELECT inscription_id, kind, count(*) AS checked FROM aeneas.checks GROUP BY 1, 2) c
    LEFT JOIN (
        SELECT inscription_id, kind, count(*) AS flagged,
            count(*) FILTER (WHERE decision IS NULL) AS open,
            count(*) FILTER (WHERE decision = 'accepted') AS accepted,
            count(*) FILTER (WHERE decision = 'typed') AS typed,
            count(*) FILTER (WHERE decision = 'kept') AS kept,
            count(*) FILTER (WHERE decision = 'deferred') AS deferred
        FROM aeneas.flags GROUP BY 1, 2
    ) f USING (inscription_id, kind)
)
SELECT i.source, credit.grouping, credit.name, r.kind,
    sum(r.checked)::bigint AS checked,
    coalesce(sum(r.flagged), 0)::bigint AS flagged,
    (coalesce(sum(r.flagged), 0) / sum(r.checked))::real AS rate,
    coalesce(sum(r.open), 0)::bigint AS open,
    coalesce(sum(r.accepted), 0)::bigint AS accepted,
    coalesce(sum(r.typed), 0)::bigint AS typed,
    coalesce(sum(r.kept), 0)::bigint AS kept,
    coalesce(sum(r.deferred), 0)::bigint AS deferred
FROM by_record r
JOIN aeneas.inscription i ON i.id = r.inscription_id
CROSS JOIN LATERAL (VALUES
    ('source', i.source),
    ('editor', i.metadata ->> 'editor'),
    -- The first citation up to its first comma: "CIL 03" of "CIL 03, 01234; AE 1901, 0012".
    ('publication', btrim(split_part(split_part(
        coalesce(i.metadata ->> 'publication', i.metadata ->> 'bibliography'), ';', 1
    ), ',', 1)))
) credit (grouping, name)
WHERE credit.name <> ''
GROUP BY 1, 2, 3, 4;
COMMENT ON VIEW aeneas.flag_rates IS
    'Checks, flags and decisions of each kind, by source, and within it by editor and publication.';
COMMENT ON COLUMN aeneas.flag_rates.grouping IS 'source, editor or publication.';
COMMENT ON COLUMN aeneas.flag_rates.name IS 'The source, or the editor or publication in metadata.';
COMMENT ON COLUMN aeneas.flag_rates.rate IS 'flagged / checked.';
