-- The search for parallels. It returns a composite type, so that parameters can share the names of
-- its columns.

CREATE TYPE aeneas.parallel AS (
    source text,
    identifier text,
    similarity double precision,
    leiden text,
    province text,
    not_before integer,
    not_after integer
);
COMMENT ON TYPE aeneas.parallel IS 'A record, with its cosine similarity to what was searched for.';


CREATE FUNCTION aeneas.duplicates_of(inscription_id bigint) RETURNS SETOF bigint
LANGUAGE sql STABLE AS 'SELECT inscription_id';
COMMENT ON FUNCTION aeneas.duplicates_of IS 'A record and the others that have the same text.';


CREATE FUNCTION aeneas.nearest(
    model_id integer,
    embedding real[],
    k integer DEFAULT 10,
    province text DEFAULT NULL,
    not_before integer DEFAULT NULL,
    not_after integer DEFAULT NULL,
    excluded bigint[] DEFAULT '{}'
) RETURNS SETOF aeneas.parallel
LANGUAGE plpgsql STABLE ROWS 10 SET search_path FROM CURRENT SET jit = off SET enable_sort = on
AS $$
DECLARE
    widest_search CONSTANT integer := 1000;  -- pgvector's limit on hnsw.ef_search
    -- The model and its dimensions must be literals to match its partial index.
    search CONSTANT text := $query$
        SELECT ARRAY(
            SELECT (i.source, i.identifier, 1 - (e.embedding <=> $1), i.leiden,
                i.province, i.not_before, i.not_after)::aeneas.parallel
            FROM aeneas.embedding e
            JOIN aeneas.annotation a USING (inscription_id, model_id)
            JOIN aeneas.inscription i ON i.id = a.inscription_id AND i.revision = a.revision
            WHERE e.model_id = %s AND e.inscription_id <> ALL ($2)
                AND ($3 IS NULL OR lower(i.province) = lower($3))
                AND ($4 IS NULL OR i.not_after >= $4
                    OR i.not_after IS NULL AND i.not_before IS NOT NULL)
                AND ($5 IS NULL OR i.not_before <= $5
                    OR i.not_before IS NULL AND i.not_after IS NOT NULL)
            ORDER BY %s LIMIT $6
        )
    $query$;
    -- The cast also loads pgvector, whose settings do not exist until then.
    target CONSTANT vector := embedding::vector;
    indexed_distance CONSTANT text := format('e.embedding::vector(%s) <=> $1', vector_dims(target));
    old_breadth CONSTANT text := current_setting('hnsw.ef_search', true);
    old_iteration CONSTANT text := current_setting('hnsw.iterative_scan', true);
    candidates CONSTANT bigint := 4::bigint * k;
    best aeneas.parallel[] := '{}';
BEGIN
    IF k IS NULL OR k < 1 THEN
        RAISE 'The number of parallels, k, must be at least 1.'
            USING ERRCODE = 'invalid_parameter_value';
    ELSIF not_before > not_after THEN
        RAISE 'not_before (%) is later than not_after (%); years BCE are negative.',
            not_before, not_after USING ERRCODE = 'invalid_parameter_value';
    ELSIF (0 <> ANY (embedding)) IS NOT TRUE THEN
        RETURN;
    END IF;

    IF candidates <= widest_search THEN
        -- SET clauses on the function would be refused to an owner who is not a superuser.
        PERFORM set_config('hnsw.ef_search', greatest(candidates, 100)::text, true);
        PERFORM set_config('hnsw.iterative_scan', 'relaxed_order', true)
        WHERE old_iteration IS NOT NULL;
        -- Under a narrow filter, the planner may rightly prefer to sort the few records that pass.
        PERFORM set_config('enable_sort', 'off', true)
        WHERE num_nonnulls(province, not_before, not_after) = 0;

        EXECUTE format(search, model_id, indexed_distance)
        INTO best USING target, excluded, province, not_before, not_after, candidates;

        PERFORM set_config('enable_sort', 'on', true);
        PERFORM set_config('hnsw.ef_search', old_breadth, true);
        PERFORM set_config('hnsw.iterative_scan', old_iteration, true)
        WHERE old_iteration IS NOT NULL;
    END IF;

    IF cardinality(best) < k THEN
        -- Without the cast no index serves the order, so the scan is exact.
        EXECUTE format(search, model_id, 'e.embedding <=> $1, i.source, i.identifier')
        INTO best USING target, excluded, province, not_before, not_after, k;
    END IF;

    RETURN QUERY
    SELECT * FROM unnest(best) p ORDER BY p.similarity DESC, p.source, p.identifier LIMIT k;
END $$;
COMMENT ON FUNCTION aeneas.nearest IS
    'The k records nearest to an embedding made by the given model, best first.';


CREATE FUNCTION aeneas.parallels(
    identifier text,
    k integer DEFAULT 10,
    source text DEFAULT NULL,
    province text DEFAULT NULL,
    not_before integer DEFAULT NULL,
    not_after integer DEFAULT NULL
) RETURNS SETOF aeneas.parallel
LANGUAGE plpgsql STABLE ROWS 10 AS $$
DECLARE
    record_id CONSTANT bigint := aeneas.find_inscription(identifier, source);
    active_id integer;
    target real[];
BEGIN
    SELECT e.model_id, e.embedding::real[] INTO active_id, target
    FROM aeneas.current_annotation a
    JOIN aeneas.embedding e USING (inscription_id, model_id)
    WHERE a.inscription_id = record_id AND a.role = 'active';

    RETURN QUERY
    SELECT * FROM aeneas.nearest(
        active_id, target, k, parallels.province, parallels.not_before, parallels.not_after,
        excluded => record_id || ARRAY(SELECT aeneas.duplicates_of(record_id))
    );
END $$;
COMMENT ON FUNCTION aeneas.parallels IS
    'The k records most like one, best first, without itself or its duplicates. source says whose '
    'identifier is meant; province and the years keep records catalogued there and then.';
