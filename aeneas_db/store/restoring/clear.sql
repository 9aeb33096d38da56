-- Opens the transaction of a restore and empties the schema. Run by psql, with :overwrite set.
--
-- The schema itself stays: its owner may lack the right to create it, and pgvector may live in it.

BEGIN;
SET search_path = pg_catalog, pg_temp;
SET client_min_messages = error;
SET lock_timeout = '5s';  -- while we wait for an attached table, its users wait behind us
SET max_parallel_maintenance_workers = 0;  -- before pgvector 0.8.2, it can overflow a buffer
SET aeneas.overwrite = :'overwrite';

CREATE TEMPORARY TABLE kept_grantee (name text, duty text);
CREATE TEMPORARY TABLE dumped_attachment (
    id integer, source text, relation text, schema_name text, table_name text
);

CREATE TEMPORARY TABLE ours AS
SELECT classid, objid, object.type, object.identity
FROM pg_depend d, pg_identify_object(classid, objid, 0) object
WHERE refclassid = 'pg_namespace'::regclass AND refobjid = 'aeneas'::regnamespace
    AND classid IN ('pg_class'::regclass, 'pg_proc'::regclass, 'pg_type'::regclass)
    AND NOT EXISTS (
        SELECT FROM pg_depend part  -- of an extension, or of an identity column
        WHERE (part.classid, part.objid, part.objsubid) = (d.classid, d.objid, 0)
            AND part.deptype IN ('e', 'i')
    );

DO $$
DECLARE
    name text;
    has_rows boolean;
    object record;
BEGIN
    FOREACH name IN ARRAY '{inscription, decision, model, account, attachment}'::text[] LOOP
        CONTINUE WHEN to_regclass('aeneas.' || name) IS NULL;
        EXECUTE format('LOCK TABLE aeneas.%I', name);
        EXECUTE format('SELECT EXISTS (SELECT FROM aeneas.%I)', name) INTO has_rows;
        IF has_rows AND NOT current_setting('aeneas.overwrite')::boolean THEN
            RAISE 'aeneas.% has rows; --overwrite replaces all that the schema holds', name;
        END IF;
    END LOOP;

    SELECT pg_describe_object(d.classid, d.objid, d.objsubid) INTO name
    FROM pg_depend d
    WHERE d.deptype = 'n'
        AND (d.refclassid, d.refobjid) IN (
            SELECT classid, objid FROM ours
            UNION ALL  -- the types of our tables' rows, and arrays of our types
            SELECT 'pg_type'::regclass, unnest(ARRAY[t.oid, t.typarray]) FROM ours, pg_type t
            WHERE (classid, objid) IN (('pg_class'::regclass, typrelid), ('pg_type'::regclass, t.oid))
        )
        AND coalesce(
            (pg_identify_object(d.classid, d.objid, 0)).schema,
            (pg_identify_object_as_address(d.classid, d.objid, 0)).object_names[1]
        ) <> 'aeneas'
        -- The triggers on attached tables are ours, and go with the function that they call.
        AND (d.classid, d.refobjid)
            IS DISTINCT FROM ('pg_trigger'::regclass, to_regproc('aeneas.note_changes'));
    IF FOUND THEN
        RAISE '% depends on the schema aeneas; drop it, and create it again afterwards', name;
    END IF;

    IF to_regclass('aeneas.grantee') IS NOT NULL THEN
        INSERT INTO kept_grantee SELECT g.name, g.duty FROM aeneas.grantee g;
    END IF;
    FOR object IN SELECT * FROM ours LOOP
        EXECUTE format('DROP %s IF EXISTS %s CASCADE', object.type, object.identity);
    END LOOP;
END $$;
