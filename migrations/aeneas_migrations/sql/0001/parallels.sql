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
LANGUAGE plpgsql STABLE ROWS 10 SET search_path FROM CURRENT SET jit = off AS $$
DECLARE
    -- The exact k best among some of the embeddings. It is planned for each call's filters.
    scan CONSTANT text := $query$
        SELECT ARRAY(
            SELECT (i.source, i.identifier, 1 - distance, i.leiden,
                i.province, i.not_before, i.not_after)::aeneas.parallel
            FROM (
                SELECT i.id, e.embedding <=> $2 AS distance
                FROM aeneas.embedding e
                JOIN aeneas.annotation a USING (inscription_id, model_id)
                JOIN aeneas.inscription i ON i.id = a.inscription_id AND i.revision = a.revision
                WHERE e.model_id = $1 AND e.number %s AND e.inscription_id <> ALL ($7)
                    AND ($4 IS NULL OR lower(i.province) = lower($4))
                    AND ($5 IS NULL OR i.not_after >= $5
                        OR i.not_after IS NULL AND i.not_before IS NOT NULL)
                    AND ($6 IS NULL OR i.not_before <= $6
                        OR i.not_before IS NULL AND i.not_after IS NOT NULL)
                ORDER BY distance, i.source, i.identifier LIMIT $3
            ) best JOIN aeneas.inscription i USING (id)
        )
    $query$;
    target CONSTANT halfvec := embedding::halfvec;
    indexed_through bigint := (SELECT m.indexed_through FROM aeneas.model m WHERE m.id = model_id);
    indexed aeneas.parallel[];
    scanned aeneas.parallel[];
BEGIN
    IF k IS NULL OR k < 1 THEN
        RAISE 'The number of parallels, k, must be at least 1.'
            USING ERRCODE = 'invalid_parameter_value';
    ELSIF not_before > not_after THEN
        RAISE 'not_before (%) is later than not_after (%); years BCE are negative.',
            not_before, not_after USING ERRCODE = 'invalid_parameter_value';
    ELSIF (l2_norm(target) > 0) IS NOT TRUE THEN
        RETURN;
    END IF;

    -- The index misses more the further down its list, so only the top may answer.
    EXECUTE format(scan, '= ANY ($8)') INTO indexed
    USING model_id, target, k, province, not_before, not_after, excluded,
        aeneas.ask_search_index(indexed_through, target, 3::bigint * k + cardinality(excluded));
    IF cardinality(indexed) < k THEN
        indexed := '{}';
        indexed_through := 0;
    END IF;
    EXECUTE format(scan, '> $8') INTO scanned
    USING model_id, target, k, province, not_before, not_after, excluded, indexed_through;

    RETURN QUERY
    SELECT * FROM unnest(indexed || scanned) p
    ORDER BY p.similarity DESC, p.source, p.identifier LIMIT k;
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
