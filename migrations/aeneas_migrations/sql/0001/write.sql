-- Storing a batch. The JSON is made by aeneas_db.store.results: one object a record and model.

CREATE FUNCTION aeneas.store_results(results jsonb) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    DELETE FROM aeneas.annotation a
    USING jsonb_to_recordset(results) r (inscription_id bigint, model_id integer)
    WHERE a.inscription_id = r.inscription_id AND a.model_id = r.model_id;

    INSERT INTO aeneas.annotation
        (inscription_id, model_id, revision, state, reason, in_training, corpus_version)
    SELECT inscription_id, model_id, revision, state, reason, in_training IS TRUE, corpus_version
    FROM jsonb_populate_recordset(NULL::aeneas.annotation, results);

    UPDATE aeneas.inscription i SET text = r.text
    FROM jsonb_to_recordset(results) r (inscription_id bigint, text text)
    WHERE i.id = r.inscription_id AND i.text IS NULL AND r.text IS NOT NULL;

    INSERT INTO aeneas.date_result
    SELECT * FROM jsonb_populate_recordset(NULL::aeneas.date_result, results)
    WHERE decades IS NOT NULL;

    INSERT INTO aeneas.province_name (name)
    SELECT unnest(provinces) FROM jsonb_to_recordset(results) r (provinces text[])
    EXCEPT SELECT name FROM aeneas.province_name
    ORDER BY 1
    ON CONFLICT DO NOTHING;

    INSERT INTO aeneas.province_result (inscription_id, model_id, province_ids, probabilities)
    SELECT inscription_id, model_id,
        ARRAY(SELECT (codes ->> name)::smallint FROM unnest(provinces) name), probabilities
    FROM (SELECT jsonb_object_agg(name, id) FROM aeneas.province_name) known (codes),
        jsonb_to_recordset(results)
            r (inscription_id bigint, model_id integer, provinces text[], probabilities real[])
    WHERE cardinality(provinces) > 0;

    INSERT INTO aeneas.gap_result
    SELECT g.*
    FROM jsonb_to_recordset(results) r (gaps jsonb),
        jsonb_populate_recordset(NULL::aeneas.gap_result, gaps) g;

    INSERT INTO aeneas.check_result
    SELECT c.*
    FROM jsonb_to_recordset(results) r (checks jsonb),
        jsonb_populate_recordset(NULL::aeneas.check_result, checks) c;

    INSERT INTO aeneas.saliency_result
    SELECT s.*
    FROM jsonb_to_recordset(results) r (saliency jsonb),
        jsonb_populate_recordset(NULL::aeneas.saliency_result, saliency) s;

    INSERT INTO aeneas.embedding (inscription_id, model_id, embedding)
    SELECT inscription_id, model_id, embedding::halfvec
    FROM jsonb_to_recordset(results) r (inscription_id bigint, model_id integer, embedding real[])
    WHERE 0 <> ANY (embedding);  -- a zero vector has no direction to compare
END $$;
COMMENT ON FUNCTION aeneas.store_results IS
    'Replaces annotations and their results. Only write_results, which holds the locks, calls it.';


CREATE FUNCTION aeneas.write_results(token uuid, ids bigint[], results jsonb) RETURNS integer
-- A worker keeps its plans while the tables grow from nothing, so it must never plan a scan.
LANGUAGE plpgsql SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET jit = off AS $$
DECLARE
    models integer[];
    held bigint[];
    written bigint[];
BEGIN
    -- This also locks the table, so that no model changes its role before commit.
    models := ARRAY(SELECT id FROM aeneas.model FOR KEY SHARE SKIP LOCKED);
    held := aeneas.lock_claim(token, ids);
    held := ARRAY(
        SELECT id FROM aeneas.inscription WHERE id = ANY (held) FOR NO KEY UPDATE SKIP LOCKED
    );

    SELECT jsonb_agg(result), coalesce(array_agg(i.id), '{}') INTO results, written
    FROM jsonb_array_elements(results) result
    JOIN aeneas.inscription i ON i.id = (result -> 'inscription_id')::bigint
    WHERE i.id = ANY (held)
        AND i.revision = (result -> 'revision')::integer
        AND (result -> 'model_id')::integer = ANY (models);
    IF results IS NOT NULL THEN
        PERFORM aeneas.store_results(results);
    END IF;

    DELETE FROM aeneas.queue
    WHERE inscription_id = ANY (ARRAY(
        SELECT id FROM aeneas.inscription
        WHERE id = ANY (held) AND aeneas.models_due(id, revision) = '{}'
    ));
    -- What is left lacks only a model that came in meanwhile, or else could not be written.
    PERFORM aeneas.release_claim(token, written);
    PERFORM aeneas.release_claim(token, ids, delay => '2 seconds');
    RETURN cardinality(written);
END $$;
COMMENT ON FUNCTION aeneas.write_results IS
    'Ends a claim: stores the results that still hold, counts them, and hands back the rest.';
