-- Pairs of like texts are stored, and links derived from them, so the order of imports is immaterial.
--
-- There are no unique keys or foreign keys where a writer of inscriptions could wait for the linker.

CREATE TABLE aeneas.unlinked (
    inscription_id bigint NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX unlinked_inscription_id_idx ON aeneas.unlinked (inscription_id);
COMMENT ON TABLE aeneas.unlinked IS
    'Records that are new, changed or deleted since their duplicates were last looked for.';
INSERT INTO aeneas.unlinked SELECT id FROM aeneas.inscription;


CREATE TABLE aeneas.fingerprint (
    inscription_id bigint PRIMARY KEY,
    source text NOT NULL,
    keys bigint[] NOT NULL
);
-- Every batch searches what it has just inserted, which a pending list would make slow.
CREATE INDEX fingerprint_keys_idx ON aeneas.fingerprint USING gin (keys) WITH (fastupdate = off);
COMMENT ON TABLE aeneas.fingerprint IS 'Records that share a key are compared.';
COMMENT ON COLUMN aeneas.fingerprint.keys IS
    'Hashes of the MinHash bands of the text, and of the TM number, identifier and cross-references.';


CREATE TABLE aeneas.like_pair (
    inscription_id bigint NOT NULL,
    other_id bigint NOT NULL,
    other_source text NOT NULL,
    evidence text NOT NULL CHECK (evidence IN ('cross-reference', 'tm', 'text')),
    similarity real NOT NULL,
    merit real NOT NULL,
    PRIMARY KEY (inscription_id, other_id)
);
COMMENT ON TABLE aeneas.like_pair IS
    'Records that are alike enough to be one text; each pair stands both ways round.';
COMMENT ON COLUMN aeneas.like_pair.merit IS 'Decides between the pairs of one record; highest wins.';


CREATE VIEW aeneas.best_pair AS
SELECT p.inscription_id, p.other_id, p.evidence, p.similarity
FROM aeneas.like_pair p
WHERE EXISTS (SELECT FROM aeneas.inscription WHERE id = p.other_id)
    AND NOT EXISTS (
        SELECT FROM aeneas.like_pair rival
        JOIN aeneas.inscription i ON i.id = rival.other_id
        WHERE rival.inscription_id = p.inscription_id AND rival.other_source = p.other_source
            AND rival.other_id <> p.other_id
            AND (rival.merit > p.merit OR rival.merit = p.merit AND p.evidence = 'text')
    );
COMMENT ON VIEW aeneas.best_pair IS
    'The best match of each record in each source. By text alone, a tie has no winner.';


CREATE VIEW aeneas.duplicate_link AS
SELECT p.*
FROM aeneas.best_pair p
WHERE EXISTS (
    SELECT FROM aeneas.best_pair back
    WHERE back.inscription_id = p.other_id AND back.other_id = p.inscription_id
);
COMMENT ON VIEW aeneas.duplicate_link IS 'Records that are the best match of each other, by id.';


CREATE VIEW aeneas.duplicates AS
SELECT i.source, i.identifier, other.source AS duplicate_source,
    other.identifier AS duplicate_identifier, link.evidence, link.similarity
FROM aeneas.duplicate_link link
JOIN aeneas.inscription i ON i.id = link.inscription_id
JOIN aeneas.inscription other ON other.id = link.other_id;
COMMENT ON VIEW aeneas.duplicates IS
    'Records that are editions of one text; each link stands both ways round.';
COMMENT ON COLUMN aeneas.duplicates.evidence IS
    'cross-reference or tm, borne out by the texts; or text, for the texts alone.';
COMMENT ON COLUMN aeneas.duplicates.similarity IS 'The share of letters in common, from 0 to 1.';


CREATE OR REPLACE FUNCTION aeneas.duplicates_of(inscription_id bigint) RETURNS SETOF bigint
LANGUAGE plpgsql STABLE ROWS 2 SET enable_seqscan = off SET jit = off AS $$
DECLARE
    members bigint[] := ARRAY[inscription_id];
    visited integer := 0;
BEGIN
    -- One record at a time, so that each step is a few index lookups.
    WHILE visited < cardinality(members) LOOP
        visited := visited + 1;
        members := members || ARRAY(
            SELECT link.other_id FROM aeneas.duplicate_link link
            WHERE link.inscription_id = members[visited] AND link.other_id <> ALL (members)
        );
    END LOOP;
    RETURN QUERY SELECT unnest(members);
END $$;
COMMENT ON FUNCTION aeneas.duplicates_of IS 'A record, its duplicates, and theirs in turn.';


CREATE FUNCTION aeneas.note_unlinked() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    CASE TG_OP
    WHEN 'INSERT' THEN
        INSERT INTO aeneas.unlinked SELECT id FROM new_rows;
    WHEN 'UPDATE' THEN
        INSERT INTO aeneas.unlinked VALUES (NEW.id);
    WHEN 'DELETE' THEN
        INSERT INTO aeneas.unlinked SELECT id FROM old_rows;
    WHEN 'TRUNCATE' THEN
        DELETE FROM aeneas.like_pair;
        DELETE FROM aeneas.fingerprint;
        DELETE FROM aeneas.unlinked;
    END CASE;
    RETURN NULL;
END $$;
REVOKE EXECUTE ON FUNCTION aeneas.note_unlinked FROM PUBLIC;
COMMENT ON FUNCTION aeneas.note_unlinked IS 'Notes the records whose duplicates may have changed.';

CREATE TRIGGER unlink_inserted AFTER INSERT ON aeneas.inscription
    REFERENCING NEW TABLE AS new_rows
    FOR EACH STATEMENT EXECUTE FUNCTION aeneas.note_unlinked();
CREATE TRIGGER unlink_updated AFTER UPDATE ON aeneas.inscription
    FOR EACH ROW
    WHEN (
        (NEW.leiden, NEW.source, NEW.identifier, NEW.province, NEW.tm_id, NEW.cross_references)
        IS DISTINCT FROM
        (OLD.leiden, OLD.source, OLD.identifier, OLD.province, OLD.tm_id, OLD.cross_references)
        OR (NEW.text IS NULL AND OLD.text IS NOT NULL)
    )
    EXECUTE FUNCTION aeneas.note_unlinked();
CREATE TRIGGER unlink_deleted AFTER DELETE ON aeneas.inscription
    REFERENCING OLD TABLE AS old_rows
    FOR EACH STATEMENT EXECUTE FUNCTION aeneas.note_unlinked();
CREATE TRIGGER unlink_truncated AFTER TRUNCATE ON aeneas.inscription
    FOR EACH STATEMENT EXECUTE FUNCTION aeneas.note_unlinked();
