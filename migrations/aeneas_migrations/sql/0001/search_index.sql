-- A model's HNSW index is built in one go, over a copy of its embeddings, and is never changed.
-- Searches scan the embeddings that came later, until there are enough to build it anew.
--
-- Building is far cheaper than inserting row by row, and over a copy it makes no writer wait. Nor
-- can an insert race with a vacuum, which before pgvector 0.8.7 can corrupt the index.

CREATE FUNCTION aeneas.search_index_name(indexed_through bigint) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN 'aeneas.search_index_' || indexed_through::text;
COMMENT ON FUNCTION aeneas.search_index_name IS
    'The materialised view that holds the embeddings of one model up to a number.';


CREATE VIEW aeneas.search_indexes AS
SELECT m.id AS model_id, m.name AS model, built.indexed, later.unindexed,
    m.role IS NOT NULL AND later.unindexed > built.indexed / 50 AS outdated
FROM aeneas.model m
LEFT JOIN pg_class copy ON copy.relispopulated  -- a restore may have left it out
    AND copy.oid = to_regclass(aeneas.search_index_name(m.indexed_through))
CROSS JOIN LATERAL (SELECT greatest(copy.reltuples, 0)::bigint) built (indexed)
CROSS JOIN LATERAL (
    SELECT count(*) FROM aeneas.embedding e
    WHERE e.model_id = m.id
        AND e.number > CASE WHEN copy.oid IS NULL THEN 0 ELSE m.indexed_through END
) later (unindexed);
COMMENT ON VIEW aeneas.search_indexes IS 'How much of the embeddings of each model is indexed.';
COMMENT ON COLUMN aeneas.search_indexes.indexed IS 'Embeddings in the index when it was built.';
COMMENT ON COLUMN aeneas.search_indexes.unindexed IS 'Those written since, which searches scan.';
COMMENT ON COLUMN aeneas.search_indexes.outdated IS
    'The model is in service, and the unindexed are more than 2% of the indexed.';


CREATE FUNCTION aeneas.search_index_due(OUT model_id integer, OUT last_number bigint)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET jit = off AS $$
BEGIN
    -- A batch stays in the queue until it commits, so with none there no lower number is to come.
    IF (SELECT min(inscription_id) FROM aeneas.queue) IS NULL THEN
        model_id := (SELECT min(s.model_id) FROM aeneas.search_indexes s WHERE s.outdated);
        last_number := (
            SELECT max(e.number) FROM aeneas.embedding e
            WHERE e.model_id = search_index_due.model_id
        );
    END IF;
END $$;
COMMENT ON FUNCTION aeneas.search_index_due IS
    'A model whose index is outdated, with its last embedding; nulls while any record waits.';


CREATE FUNCTION aeneas.build_search_index() RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT
-- A ceiling, of which 500,000 embeddings take half. Beyond it pgvector inserts row by row.
SET maintenance_work_mem = '2000MB' AS $$
DECLARE
    due record;
    copy text;
    reader text;
BEGIN
    IF NOT pg_try_advisory_xact_lock('aeneas.search_indexes'::regclass::bigint) THEN
        RETURN false;
    END IF;
    SELECT * INTO due FROM aeneas.search_index_due();
    IF due.model_id IS NULL THEN
        RETURN false;
    END IF;

    copy := aeneas.search_index_name(due.last_number);
    IF to_regclass(copy) IS NOT NULL THEN
        EXECUTE format('DROP MATERIALIZED VIEW %s', copy);  -- restored without its rows
    END IF;
    -- Before pgvector 0.8.2 a parallel build can overflow a buffer.
    EXECUTE format(
        $build$
            CREATE MATERIALIZED VIEW %1$s WITH (parallel_workers = 0) AS
            SELECT number, embedding::halfvec(%2$s) FROM aeneas.embedding
            WHERE model_id = %3$s AND number <= %4$s;
            COMMENT ON MATERIALIZED VIEW %1$s IS 'A copy of embeddings, under an HNSW index.';
            CREATE INDEX ON %1$s USING hnsw (embedding halfvec_cosine_ops)
            WITH (ef_construction = %5$s)
        $build$,
        copy, (SELECT dimensions FROM aeneas.model WHERE id = due.model_id),
        due.model_id, due.last_number,
        -- A large graph repays more care: it gives the same recall for a narrower search.
        (SELECT least(greatest(count(*) / 1000, 64), 160) FROM aeneas.embedding
            WHERE model_id = due.model_id)
    );
    FOR reader IN
        SELECT coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC')
        FROM pg_class, aclexplode(relacl)
        WHERE oid = 'aeneas.embedding'::regclass AND privilege_type = 'SELECT'
    LOOP
        EXECUTE format('GRANT SELECT ON %s TO %s', copy, reader);
    END LOOP;
    UPDATE aeneas.model SET indexed_through = due.last_number WHERE id = due.model_id;
    PERFORM aeneas.drop_old_search_indexes();
    RETURN true;
END $$;
REVOKE EXECUTE ON FUNCTION aeneas.build_search_index FROM PUBLIC;
COMMENT ON FUNCTION aeneas.build_search_index IS
    'Builds an index if one is due and no build is under way, and says whether it did.';


CREATE FUNCTION aeneas.drop_old_search_indexes() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET lock_timeout = '100ms' AS $$
DECLARE
    copy text;
BEGIN
    FOR copy IN
        SELECT 'aeneas.' || matviewname FROM pg_matviews
        WHERE schemaname = 'aeneas' AND matviewname ~ '^search_index_\d+$'
        EXCEPT SELECT aeneas.search_index_name(indexed_through) FROM aeneas.model
    LOOP
        BEGIN
            EXECUTE format('DROP MATERIALIZED VIEW IF EXISTS %s', copy);
        EXCEPTION WHEN lock_not_available THEN
            NULL;  -- a transaction that has searched it is still open
        END;
    END LOOP;
END $$;
COMMENT ON FUNCTION aeneas.drop_old_search_indexes IS
    'Drops the indexes that no model has any longer. One that is in use is left for the next time.';


CREATE FUNCTION aeneas.ask_search_index(indexed_through bigint, target halfvec, wanted bigint)
RETURNS bigint[]
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET enable_seqscan = off SET jit = off AS $$
DECLARE
    widest CONSTANT integer := 1000;  -- pgvector's limit on hnsw.ef_search
    copy CONSTANT text := aeneas.search_index_name(indexed_through);
    breadth integer;
    rounds integer;
    settings jsonb;
    old_settings jsonb;
    numbers bigint[];
BEGIN
    IF wanted > widest THEN
        RETURN '{}';
    END IF;
    -- A larger index needs a broader search for the same recall; past the limit, several rounds.
    breadth := greatest(
        (SELECT 12 * abs(reltuples) ^ 0.25 FROM pg_class WHERE oid = to_regclass(copy)),
        3 * wanted, 100
    );
    rounds := ceil(breadth::real / widest);
    breadth := breadth / rounds;

    -- SET clauses on the function would be refused to an owner who is not a superuser.
    settings := jsonb_build_object(
        'hnsw.ef_search', breadth, 'hnsw.iterative_scan', 'relaxed_order',
        'hnsw.max_scan_tuples', 200000, 'hnsw.scan_mem_multiplier', 16
    );
    SELECT jsonb_object_agg(key, current_setting(key)) INTO old_settings FROM jsonb_each(settings);
    PERFORM set_config(key, value, true) FROM jsonb_each_text(settings);
    EXECUTE format(
        'SELECT ARRAY(
            SELECT number
            FROM (SELECT number, embedding <=> $1 AS distance FROM %s ORDER BY 2 LIMIT $2) found
            ORDER BY distance + 0 LIMIT $3  -- the sum makes the planner sort the rounds together
        )', copy
    ) INTO numbers USING target, (rounds - 1) * breadth + wanted, wanted;
    PERFORM set_config(key, value, true) FROM jsonb_each_text(old_settings);
    RETURN numbers;
EXCEPTION WHEN undefined_table OR object_not_in_prerequisite_state OR insufficient_privilege THEN
    RETURN '{}';  -- not built, replaced since the caller's snapshot, or not granted with the rest
END $$;
COMMENT ON FUNCTION aeneas.ask_search_index IS
    'The numbers of the indexed embeddings nearest to one; none if the index cannot say.';
