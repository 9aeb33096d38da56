-- Every change to a record passes through aeneas.unlinked, which one process at a time empties.
-- Counting there gives the corpus a version without making its writers wait for each other.

CREATE FUNCTION aeneas.advance_corpus() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        UPDATE aeneas.corpus SET version = version + 1, refreshed = version + 1;
    ELSIF EXISTS (SELECT FROM old_rows) THEN
        UPDATE aeneas.corpus SET version = version + (SELECT count(*) FROM old_rows);
    END IF;
    RETURN NULL;
END $$;
REVOKE EXECUTE ON FUNCTION aeneas.advance_corpus FROM PUBLIC;
COMMENT ON FUNCTION aeneas.advance_corpus IS 'Counts the changes to the catalogue.';

CREATE TRIGGER advance_corpus AFTER DELETE ON aeneas.unlinked
    REFERENCING OLD TABLE AS old_rows
    FOR EACH STATEMENT EXECUTE FUNCTION aeneas.advance_corpus();
CREATE TRIGGER advance_corpus AFTER TRUNCATE ON aeneas.inscription
    FOR EACH STATEMENT EXECUTE FUNCTION aeneas.advance_corpus();
CREATE TRIGGER unlink_redated AFTER UPDATE ON aeneas.inscription
    FOR EACH ROW
    WHEN ((NEW.not_before, NEW.not_after) IS DISTINCT FROM (OLD.not_before, OLD.not_after))
    EXECUTE FUNCTION aeneas.note_unlinked();


CREATE VIEW aeneas.witness AS
SELECT i.* FROM aeneas.inscription i
WHERE NOT EXISTS (SELECT FROM aeneas.unlinked WHERE inscription_id = i.id)
    AND NOT EXISTS (
        SELECT FROM aeneas.duplicate_link link JOIN aeneas.inscription o ON o.id = link.other_id
        WHERE link.inscription_id = i.id
            AND (o.not_before IS NULL, o.tm_id IS NULL, o.source, o.identifier)
                < (i.not_before IS NULL, i.tm_id IS NULL, i.source, i.identifier)
    );
COMMENT ON VIEW aeneas.witness IS
    'The records that give evidence. A stone speaks once, through its best catalogued edition.';


CREATE FUNCTION aeneas.refresh() RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    ids bigint[];
BEGIN
    LOCK TABLE aeneas.model IN ROW SHARE MODE;
    UPDATE aeneas.corpus SET refreshed = version;
    ids := ARRAY(
        SELECT id FROM aeneas.inscription
        WHERE id IN (
            SELECT inscription_id FROM aeneas.current_annotation, aeneas.corpus
            WHERE role IS NOT NULL AND corpus_version < version
        )
        FOR NO KEY UPDATE SKIP LOCKED
    );
    PERFORM aeneas.enqueue(ids, 1);
    RETURN cardinality(ids);
END $$;
COMMENT ON FUNCTION aeneas.refresh IS
    'Queues the records whose results rest on an older corpus, and counts them.';
