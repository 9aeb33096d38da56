-- Rights are derived from aeneas.grantee after every migration and restore, so none goes stale.

CREATE TABLE aeneas.grantee (
    name text PRIMARY KEY,
    duty text NOT NULL CHECK (duty IN ('reader', 'editor', 'worker'))
);
COMMENT ON TABLE aeneas.grantee IS 'The database roles whose rights on this schema we keep.';
COMMENT ON COLUMN aeneas.grantee.duty IS 'reader, editor or worker.';


-- With the owner's rights, so that a worker needs none on the queue, the results or the weights.
-- A revision that replaces one of these must say SECURITY DEFINER again.
ALTER FUNCTION aeneas.claim_batch SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
ALTER FUNCTION aeneas.renew_claim SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
ALTER FUNCTION aeneas.abandon_claim SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
ALTER FUNCTION aeneas.write_results SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
ALTER FUNCTION aeneas.complete_switch SECURITY DEFINER SET search_path = pg_catalog, pg_temp;


CREATE FUNCTION aeneas.rights_of(duty text) RETURNS SETOF text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT 'USAGE ON SCHEMA aeneas'
    UNION ALL
    SELECT format('SELECT ON aeneas.%I', relname) FROM pg_class
    WHERE relnamespace = 'aeneas'::regnamespace AND relkind IN ('r', 'p', 'v', 'm')
        AND relname NOT IN ('account', 'session')
    UNION ALL
    SELECT unnest(CASE duty
        WHEN 'editor' THEN ARRAY[
            'INSERT ON aeneas.decision',
            'SELECT ON aeneas.account',
            'SELECT, INSERT, DELETE ON aeneas.session'
        ]
        WHEN 'worker' THEN ARRAY[
            'EXECUTE ON FUNCTION aeneas.claim_batch, aeneas.renew_claim, aeneas.abandon_claim',
            'EXECUTE ON FUNCTION aeneas.write_results, aeneas.complete_switch',
            'EXECUTE ON FUNCTION aeneas.build_search_index',
            'UPDATE (embedding_mean, embedding_deviation) ON aeneas.model',
            'INSERT, UPDATE, DELETE ON aeneas.worker',
            -- To link duplicates.
            'INSERT, DELETE ON aeneas.unlinked, aeneas.fingerprint, aeneas.like_pair',
            -- To follow attached tables.
            'DELETE ON aeneas.inbox',
            'INSERT, DELETE ON aeneas.unread_row',
            'INSERT, UPDATE, DELETE ON aeneas.inscription'
        ]
    END);
$$;
COMMENT ON FUNCTION aeneas.rights_of IS 'What a reader, editor or worker is granted.';


CREATE FUNCTION aeneas.revoke_rights(role_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('REVOKE ALL ON ALL TABLES IN SCHEMA aeneas FROM %I CASCADE', role_name);
    EXECUTE format('REVOKE ALL ON ALL FUNCTIONS IN SCHEMA aeneas FROM %I CASCADE', role_name);
    EXECUTE format('REVOKE ALL ON SCHEMA aeneas FROM %I CASCADE', role_name);
END $$;
COMMENT ON FUNCTION aeneas.revoke_rights IS 'Takes from a role all its rights on this schema.';


CREATE FUNCTION aeneas.renew_rights() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    definer regprocedure;
    grantee aeneas.grantee;
    privilege text;
BEGIN
    -- A restored function is anybody's to call, like a new one.
    FOR definer IN SELECT oid FROM pg_proc WHERE pronamespace = 'aeneas'::regnamespace AND prosecdef
    LOOP
        EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', definer);
    END LOOP;

    DELETE FROM aeneas.grantee WHERE name NOT IN (SELECT rolname FROM pg_roles);
    FOR grantee IN SELECT * FROM aeneas.grantee LOOP
        PERFORM aeneas.revoke_rights(grantee.name);
        FOR privilege IN SELECT aeneas.rights_of(grantee.duty) LOOP
            EXECUTE format('GRANT %s TO %I', privilege, grantee.name);
        END LOOP;
    END LOOP;
END $$;
COMMENT ON FUNCTION aeneas.renew_rights IS
    'Gives each role in aeneas.grantee the rights of its duty on this schema, and no others.';
