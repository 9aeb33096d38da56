-- Results as readers see them: those of the active model, for records as they now stand.

CREATE VIEW aeneas.current_annotation AS
SELECT a.inscription_id, a.model_id, i.source, i.identifier, m.name AS model, m.role,
    a.revision, a.state, a.reason, a.in_training, a.corpus_version
FROM aeneas.annotation a
JOIN aeneas.inscription i ON i.id = a.inscription_id AND i.revision = a.revision
JOIN aeneas.model m ON m.id = a.model_id;
COMMENT ON VIEW aeneas.current_annotation IS
    'The annotations, by any model, of records that have not changed since.';


CREATE VIEW aeneas.annotations AS
SELECT i.source, i.identifier, coalesce(a.state, 'waiting') AS state, a.reason, a.annotated_at,
    a.in_training, a.corpus_version, m.name AS model, i.id AS inscription_id
FROM aeneas.inscription i
LEFT JOIN aeneas.model m ON m.role = 'active'
LEFT JOIN aeneas.annotation a
    ON a.inscription_id = i.id AND a.model_id = m.id AND a.revision = i.revision;
COMMENT ON VIEW aeneas.annotations IS 'How far the active model has got with each record.';
COMMENT ON COLUMN aeneas.annotations.state IS 'waiting, done, skipped or failed.';
COMMENT ON COLUMN aeneas.annotations.reason IS 'Why the record was skipped or failed.';
COMMENT ON COLUMN aeneas.annotations.in_training IS
    'The model learned from this text, so its results may be memory rather than judgement.';
COMMENT ON COLUMN aeneas.annotations.corpus_version IS
    'The version in aeneas.corpus whose evidence the results rest on.';


CREATE VIEW aeneas.dates AS
SELECT a.source, a.identifier, d.mean, d.median, d.low, d.high, d.decades, a.model, inscription_id
FROM aeneas.current_annotation a
JOIN aeneas.date_result d USING (inscription_id, model_id)
WHERE a.role = 'active';
COMMENT ON VIEW aeneas.dates IS 'The predicted date of each record. Years BCE are negative.';
COMMENT ON COLUMN aeneas.dates.mean IS 'The mean of the distribution, as a year.';
COMMENT ON COLUMN aeneas.dates.median IS 'The median of the distribution, as a year.';
COMMENT ON COLUMN aeneas.dates.low IS 'The years from low to high hold 80% of the probability.';
COMMENT ON COLUMN aeneas.dates.high IS 'The years from low to high hold 80% of the probability.';
COMMENT ON COLUMN aeneas.dates.decades IS 'The probability of each of 160 decades, from 800 BCE.';


CREATE VIEW aeneas.provinces AS
SELECT a.source, a.identifier, ranked.rank::integer, n.name AS province, ranked.probability,
    a.model, inscription_id
FROM aeneas.current_annotation a
JOIN aeneas.province_result p USING (inscription_id, model_id)
CROSS JOIN unnest(p.province_ids, p.probabilities) WITH ORDINALITY ranked (id, probability, rank)
JOIN aeneas.province_name n ON n.id = ranked.id
WHERE a.role = 'active';
COMMENT ON VIEW aeneas.provinces IS 'The predicted provinces of each record.';
COMMENT ON COLUMN aeneas.provinces.rank IS '1 for the likeliest.';


CREATE VIEW aeneas.gaps AS
SELECT a.source, a.identifier, g.gap, g.line, g.kind, g.length, g.state, g.reason,
    g.edition_start, g.edition_length, g.text_start, g.text_length, a.model, inscription_id
FROM aeneas.current_annotation a
JOIN aeneas.gap_result g USING (inscription_id, model_id)
WHERE a.role = 'active';
COMMENT ON VIEW aeneas.gaps IS 'Each loss that the editor left open.';
COMMENT ON COLUMN aeneas.gaps.gap IS 'Its number within the record, from 1.';
COMMENT ON COLUMN aeneas.gaps.line IS 'The line of the edition on which it starts, from 1.';
COMMENT ON COLUMN aeneas.gaps.kind IS 'counted, estimated, unknown, lines, start or end.';
COMMENT ON COLUMN aeneas.gaps.length IS 'Letters lost, where the editor counts or estimates them.';
COMMENT ON COLUMN aeneas.gaps.state IS 'done if it was restored; otherwise see reason.';
COMMENT ON COLUMN aeneas.gaps.reason IS 'Why it was not restored.';
COMMENT ON COLUMN aeneas.gaps.edition_start IS 'Where it starts in inscription.leiden, from 1.';
COMMENT ON COLUMN aeneas.gaps.edition_length IS 'Its characters in inscription.leiden.';
COMMENT ON COLUMN aeneas.gaps.text_start IS 'Where it starts in inscription.text, from 1.';
COMMENT ON COLUMN aeneas.gaps.text_length IS 'Its characters in inscription.text.';


CREATE FUNCTION aeneas.identifiers_of(ids bigint[]) RETURNS text[]
LANGUAGE sql STABLE PARALLEL SAFE
RETURN ARRAY(
    SELECT i.identifier
    FROM unnest(ids) WITH ORDINALITY listed (id, place) JOIN aeneas.inscription i USING (id)
    ORDER BY place
);
COMMENT ON FUNCTION aeneas.identifiers_of IS 'The identifiers of those records that still exist.';


CREATE VIEW aeneas.restorations AS
SELECT a.source, a.identifier, g.gap, ranked.rank::integer, ranked.letters, ranked.probability,
    aeneas.identifiers_of(attesting.ids) AS attested_in, attesting.ids AS attesting_ids,
    a.model, inscription_id
FROM aeneas.current_annotation a
JOIN aeneas.gap_result g USING (inscription_id, model_id)
CROSS JOIN unnest(g.hypotheses, g.probabilities) WITH ORDINALITY ranked (letters, probability, rank)
CROSS JOIN LATERAL (
    SELECT ARRAY(
        SELECT id FROM unnest(g.attesting_ids, g.attested_ranks) cited (id, rank)
        WHERE cited.rank = ranked.rank
    )
) attesting (ids)
WHERE a.role = 'active';
COMMENT ON VIEW aeneas.restorations IS 'Hypotheses for each of aeneas.gaps.';
COMMENT ON COLUMN aeneas.restorations.gap IS 'The number of the gap within the record, from 1.';
COMMENT ON COLUMN aeneas.restorations.rank IS '1 for the likeliest.';
COMMENT ON COLUMN aeneas.restorations.letters IS 'What would fill the gap.';
COMMENT ON COLUMN aeneas.restorations.attested_in IS
    'Identifiers of records that have this reading on the stone, in a like context; best first.';
COMMENT ON COLUMN aeneas.restorations.attesting_ids IS 'The same records, by inscription.id.';


CREATE VIEW aeneas.checks AS
SELECT a.source, a.identifier, c.number, c.kind, c.score, c.editor_reading, c.suggestion, c.reason,
    aeneas.identifiers_of(c.attesting_ids) AS attested_in, c.attesting_ids,
    c.line, c.edition_start, c.edition_length, c.text_start, c.text_length, a.model, inscription_id
FROM aeneas.current_annotation a
JOIN aeneas.check_result c USING (inscription_id, model_id)
WHERE a.role = 'active';
COMMENT ON VIEW aeneas.checks IS
    'Each supplement, catalogued date and catalogued province that was tested, suspect or not.';
COMMENT ON COLUMN aeneas.checks.number IS 'Its number within the record, from 1.';
COMMENT ON COLUMN aeneas.checks.kind IS 'restoration, date or province.';
COMMENT ON COLUMN aeneas.checks.score IS 'From 0 to 1; the higher, the more suspect.';
COMMENT ON COLUMN aeneas.checks.suggestion IS 'The best alternative; null if there is none.';
COMMENT ON COLUMN aeneas.checks.attested_in IS 'Records that have the suggestion on the stone.';
COMMENT ON COLUMN aeneas.checks.edition_start IS 'For a supplement: as in aeneas.gaps.';


CREATE VIEW aeneas.saliency AS
SELECT a.source, a.identifier, s.task, s.weights, a.model, inscription_id
FROM aeneas.current_annotation a
JOIN aeneas.saliency_result s USING (inscription_id, model_id)
WHERE a.role = 'active';
COMMENT ON VIEW aeneas.saliency IS 'What each prediction rests on.';
COMMENT ON COLUMN aeneas.saliency.task IS 'date, province or photograph.';
COMMENT ON COLUMN aeneas.saliency.weights IS
    'One for each character of inscription.text; for photograph, a square grid, row by row.';
