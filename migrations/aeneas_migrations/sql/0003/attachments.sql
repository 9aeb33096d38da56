-- A user's write only appends to the inbox, which has no constraint that could fail or wait.

CREATE TABLE aeneas.attachment (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    source text NOT NULL UNIQUE,
    relation regclass NOT NULL,
    schema_name text NOT NULL,
    table_name text NOT NULL
);
COMMENT ON TABLE aeneas.attachment IS 'The tables whose rows are copied into the catalogue.';
COMMENT ON COLUMN aeneas.attachment.table_name IS 'As it was when attached; it outlives the table.';


CREATE TABLE aeneas.inbox (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    attachment_id integer NOT NULL,
    change text NOT NULL,
    fields jsonb NOT NULL,
    row_key bigint NOT NULL GENERATED ALWAYS AS (hashtextextended(
        coalesce(nullif(btrim(fields ->> 'identifier'), ''), fields::text), attachment_id
    )) STORED
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX inbox_row_key_idx ON aeneas.inbox (row_key);
COMMENT ON TABLE aeneas.inbox IS 'Changes to attached tables that are not yet in the catalogue.';
COMMENT ON COLUMN aeneas.inbox.change IS
    'came or went, for the values of a row (an update is one of each); missed, for an error.';
COMMENT ON COLUMN aeneas.inbox.row_key IS 'The same for all changes to one row of one table.';


CREATE TABLE aeneas.unread_row (
    row_key bigint PRIMARY KEY,
    attachment_id integer NOT NULL REFERENCES aeneas.attachment ON DELETE CASCADE,
    identifier text,
    cause text NOT NULL
);
COMMENT ON TABLE aeneas.unread_row IS 'Rows of attached tables that could not be copied.';


CREATE FUNCTION aeneas.inbox_statement(
    attachment_id integer, columns jsonb, change text, relation text, unless_in text DEFAULT NULL
) RETURNS text
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT format(
        'INSERT INTO aeneas.inbox (attachment_id, change, fields) SELECT %s, %L, * FROM (%s) mapped',
        attachment_id, change,
        concat_ws(' EXCEPT ALL ', query || relation || ' r', query || unless_in || ' r')
    )
    FROM (
        -- format() and not a cast, which could run a function of the table's owner with our rights.
        SELECT format(
            'SELECT jsonb_build_object(%s) FROM ',
            string_agg(format('%L, format(''%%s'', r.%I)', key, value), ', ')
        )
        FROM jsonb_each_text(columns)
    ) mapping (query);
END;
COMMENT ON FUNCTION aeneas.inbox_statement IS
    'SQL that appends the mapped values of the rows of one relation, unless another has them too.';


CREATE FUNCTION aeneas.note_changes() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET lock_timeout = '200ms' SET DateStyle = ISO SET row_security = off AS $$
DECLARE
    attachment CONSTANT integer := TG_ARGV[0];
    columns CONSTANT jsonb := TG_ARGV[1];
    old_rows CONSTANT text := CASE
        WHEN TG_OP = 'TRUNCATE' THEN format('ONLY %I.%I', TG_TABLE_SCHEMA, TG_TABLE_NAME)
        WHEN TG_OP <> 'INSERT' THEN 'old_rows'
    END;
    new_rows CONSTANT text := CASE WHEN TG_OP IN ('INSERT', 'UPDATE') THEN 'new_rows' END;
    noted bigint;
BEGIN
    IF old_rows IS NOT NULL THEN
        EXECUTE aeneas.inbox_statement(attachment, columns, 'went', old_rows, new_rows);
    END IF;
    IF new_rows IS NOT NULL THEN
        EXECUTE aeneas.inbox_statement(attachment, columns, 'came', new_rows, old_rows);
    END IF;
    GET DIAGNOSTICS noted = ROW_COUNT;
    -- A transaction that has notified cannot be prepared; where any may be, workers poll.
    IF noted > 0 AND current_setting('max_prepared_transactions') = '0' THEN
        NOTIFY aeneas_queue;
    END IF;
    RETURN NULL;
EXCEPTION WHEN OTHERS THEN
    RAISE WARNING 'aeneas-db missed this change to %: %', TG_TABLE_NAME, SQLERRM
        USING HINT = 'Run "aeneas-db attach" on the table again to catch up.';
    BEGIN
        INSERT INTO aeneas.inbox (attachment_id, change, fields)
        VALUES (attachment, 'missed', jsonb_build_object('error', SQLERRM));
    EXCEPTION WHEN OTHERS THEN
        NULL;  -- the inbox itself is the trouble, and the warning is all that can be done
    END;
    RETURN NULL;
END $$;
REVOKE EXECUTE ON FUNCTION aeneas.note_changes FROM PUBLIC;
COMMENT ON FUNCTION aeneas.note_changes IS
    'Appends a change to an attached table to the inbox, and never fails the write.';


CREATE VIEW aeneas.attachment_problems AS
SELECT a.source, r.identifier, r.cause
FROM aeneas.unread_row r
JOIN aeneas.attachment a ON a.id = r.attachment_id
UNION ALL
SELECT source, NULL, format('the table %I.%I was dropped', schema_name, table_name)
FROM aeneas.attachment
WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = relation)
UNION ALL
SELECT source, NULL, format('the partition %s is not followed: attach the table again', relid)
FROM aeneas.attachment, pg_partition_tree(relation)
WHERE NOT EXISTS (
    SELECT FROM pg_trigger WHERE tgrelid = relid AND tgname = format('aeneas_%s_insert', id)
);
COMMENT ON VIEW aeneas.attachment_problems IS
    'Where the catalogue falls short of an attached table: a row, or with no identifier the table.';
