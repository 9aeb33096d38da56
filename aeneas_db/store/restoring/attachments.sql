-- A dump names each attached table, and cannot be loaded as it is where one of them is missing.
-- It holds none of their triggers, so each must be attached again.

INSERT INTO aeneas.attachment (id, source, relation, schema_name, table_name)
OVERRIDING SYSTEM VALUE
SELECT a.id, a.source, coalesce(c.oid, 0), a.schema_name, a.table_name
FROM pg_temp.dumped_attachment a
LEFT JOIN (pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace)
    ON format('%I.%I', nspname, relname) = a.relation;

INSERT INTO aeneas.unread_row (row_key, attachment_id, cause)
SELECT hashtextextended('restored', id), id, 'not followed since a restore: attach the table again'
FROM aeneas.attachment
WHERE relation <> 0 AND hashtextextended('restored', id) NOT IN (
    SELECT row_key FROM aeneas.unread_row
);
