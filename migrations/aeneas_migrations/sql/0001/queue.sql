-- A record is in the queue unless every model in service has a current result for it.
--
-- Nothing here waits for a row that a user's open transaction may hold: such rows are skipped.

-- Triggers stand in for a foreign key, whose check of each row would slow bulk loads.
CREATE TABLE aeneas.queue (
    inscription_id bigint PRIMARY KEY,
    available_at timestamptz NOT NULL DEFAULT now(),
    priority smallint NOT NULL,
    attempts smallint NOT NULL DEFAULT 0,
    claim uuid,
    cause text
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX queue_order_idx ON aeneas.queue (priority, available_at, inscription_id);
COMMENT ON TABLE aeneas.queue IS 'Records that wait for a worker, or that a worker has claimed.';
COMMENT ON COLUMN aeneas.queue.available_at IS
    'When it may be claimed; for a claimed record, the end of the lease.';
COMMENT ON COLUMN aeneas.queue.priority IS
    'Lowest first: 0 small statements, 1 bulk loads and retries, 2 catching up an incoming model.';
COMMENT ON COLUMN aeneas.queue.attempts IS 'Claims on it that have not ended cleanly.';
COMMENT ON COLUMN aeneas.queue.claim IS 'The token of the batch that holds it.';
COMMENT ON COLUMN aeneas.queue.cause IS 'Why a batch that held it came to nothing, if that is known.';


CREATE FUNCTION aeneas.enqueue(ids bigint[], priority integer) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO aeneas.queue AS q (inscription_id, priority)
    SELECT unnest(ids), enqueue.priority
    ON CONFLICT (inscription_id) DO UPDATE
    SET priority = least(q.priority, excluded.priority),
        available_at = now(), attempts = 0, claim = NULL, cause = NULL;

    SELECT pg_notify('aeneas_queue', '') WHERE cardinality(ids) > 0;
$$;
COMMENT ON FUNCTION aeneas.enqueue IS 'Queues records afresh, voiding any claim on them.';


CREATE FUNCTION aeneas.follow_inscriptions() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    small_statement CONSTANT integer := 100;
    ids bigint[];
BEGIN
    CASE TG_OP
    WHEN 'INSERT' THEN
        -- New records cannot conflict, and a plain insert is much quicker than an upsert.
        INSERT INTO aeneas.queue (inscription_id, priority)
        SELECT id, (SELECT (count(*) > small_statement)::integer FROM new_rows) FROM new_rows;
        IF FOUND THEN
            NOTIFY aeneas_queue;
        END IF;
    WHEN 'UPDATE' THEN
        -- Not a join: a plan cached for one row would take quadratic time on many.
        ids := ARRAY(
            SELECT id FROM (
                SELECT id, revision FROM new_rows EXCEPT SELECT id, revision FROM old_rows
            ) revised
        );
        PERFORM aeneas.enqueue(ids, (cardinality(ids) > small_statement)::integer);
    WHEN 'DELETE' THEN
        DELETE FROM aeneas.queue WHERE inscription_id = ANY (ARRAY(SELECT id FROM old_rows));
    WHEN 'TRUNCATE' THEN
        DELETE FROM aeneas.queue;
    END CASE;
    RETURN NULL;
END $$;
REVOKE EXECUTE ON FUNCTION aeneas.follow_inscriptions FROM PUBLIC;
COMMENT ON FUNCTION aeneas.follow_inscriptions IS
    'Queues new and revised records, and forgets deleted ones, in the transaction of the writer.';

CREATE TRIGGER queue_inserted AFTER INSERT ON aeneas.inscription
    REFERENCING NEW TABLE AS new_rows
    FOR EACH STATEMENT EXECUTE FUNCTION aeneas.follow_inscriptions();
CREATE TRIGGER queue_updated AFTER UPDATE ON aeneas.inscription
    REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
    FOR EACH STATEMENT EXECUTE FUNCTION aeneas.follow_inscriptions();
CREATE TRIGGER queue_deleted AFTER DELETE ON aeneas.inscription
    REFERENCING OLD TABLE AS old_rows
    FOR EACH STATEMENT EXECUTE FUNCTION aeneas.follow_inscriptions();
CREATE TRIGGER queue_truncated AFTER TRUNCATE ON aeneas.inscription
    FOR EACH STATEMENT EXECUTE FUNCTION aeneas.follow_inscriptions();


CREATE FUNCTION aeneas.models_due(inscription_id bigint, revision integer) RETURNS integer[]
LANGUAGE sql STABLE
RETURN ARRAY(
    SELECT m.id
    FROM aeneas.model m
    WHERE m.role IS NOT NULL AND models_due.revision IS DISTINCT FROM (
        SELECT a.revision FROM aeneas.annotation a
        WHERE a.inscription_id = models_due.inscription_id AND a.model_id = m.id
            AND (a.corpus_version < (SELECT refreshed FROM aeneas.corpus)) IS NOT TRUE
    )
    ORDER BY m.role
);
COMMENT ON FUNCTION aeneas.models_due IS
    'The models in service whose result for a record is missing or to be renewed, active first.';


CREATE FUNCTION aeneas.claim_batch(token uuid, size integer, lease interval)
RETURNS TABLE (
    id bigint, revision integer, leiden text, photograph bytea, model_ids integer[],
    province text, not_before integer, not_after integer, urgent boolean
)
-- The queue swells and drains faster than its statistics, and must always be read in index order.
LANGUAGE plpgsql SET enable_sort = off SET jit = off AS $$
DECLARE
    lone_attempts CONSTANT integer := 3;
    head aeneas.queue;
    ids bigint[];
BEGIN
    LOCK TABLE aeneas.model IN ROW SHARE MODE;  -- before any row, as in write_results
    IF NOT EXISTS (SELECT FROM aeneas.model WHERE role IS NOT NULL) THEN
        RETURN;
    END IF;

    LOOP
        SELECT * INTO head FROM aeneas.queue WHERE available_at <= now()
        ORDER BY priority, available_at, inscription_id LIMIT 1 FOR UPDATE SKIP LOCKED;
        IF NOT FOUND THEN
            RETURN;
        END IF;
        EXIT WHEN head.attempts <= lone_attempts;
        PERFORM aeneas.give_up(head.inscription_id, lone_attempts);
    END LOOP;

    -- Any record of a lost batch may be what killed the worker, so each is tried alone.
    ids := CASE WHEN head.attempts > 0 THEN ARRAY[head.inscription_id] ELSE ARRAY(
        SELECT inscription_id FROM aeneas.queue WHERE available_at <= now() AND attempts = 0
        ORDER BY priority, available_at, inscription_id LIMIT size FOR UPDATE SKIP LOCKED
    ) END;
    UPDATE aeneas.queue
    SET claim = token, attempts = attempts + 1, available_at = clock_timestamp() + lease
    WHERE inscription_id = ANY (ids);

    RETURN QUERY
    SELECT i.id, i.revision, i.leiden,
        (SELECT content FROM aeneas.image WHERE digest = i.photograph_digest),
        aeneas.models_due(i.id, i.revision), i.province, i.not_before, i.not_after,
        (SELECT priority = 0 FROM aeneas.queue WHERE inscription_id = i.id)
    FROM aeneas.inscription i
    WHERE i.id = ANY (ids)
    ORDER BY i.id;
END $$;
COMMENT ON FUNCTION aeneas.claim_batch IS 'Leases the next records of the queue to a worker.';


CREATE FUNCTION aeneas.give_up(inscription_id bigint, attempts integer) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    token CONSTANT uuid := gen_random_uuid();
    cause text;
    failures jsonb;
BEGIN
    -- If the record is in use the write releases it, which takes this extra attempt off again.
    UPDATE aeneas.queue q SET claim = token, attempts = q.attempts + 1
    WHERE q.inscription_id = give_up.inscription_id
    RETURNING coalesce(q.cause, 'its worker died or stalled') INTO cause;

    SELECT jsonb_agg(jsonb_build_object(
        'inscription_id', i.id, 'revision', i.revision, 'model_id', model_id, 'state', 'failed',
        'reason', format('gave up after %s attempts on it alone: %s', attempts, cause)
    )) INTO failures
    FROM aeneas.inscription i, unnest(aeneas.models_due(i.id, i.revision)) model_id
    WHERE i.id = give_up.inscription_id;

    PERFORM aeneas.write_results(token, ARRAY[inscription_id], failures);
END $$;
COMMENT ON FUNCTION aeneas.give_up IS 'Marks as failed a record whose batches keep coming to nothing.';


CREATE FUNCTION aeneas.lock_claim(token uuid, ids bigint[]) RETURNS bigint[]
LANGUAGE sql
RETURN ARRAY(
    SELECT inscription_id FROM aeneas.queue WHERE inscription_id = ANY (ids) AND claim = token
    FOR UPDATE SKIP LOCKED
);
COMMENT ON FUNCTION aeneas.lock_claim IS
    'Locks the queue rows that a claim still holds, except those of records being changed.';


CREATE FUNCTION aeneas.renew_claim(token uuid, ids bigint[], lease interval) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    held CONSTANT bigint[] := aeneas.lock_claim(token, ids);
BEGIN
    UPDATE aeneas.queue SET available_at = clock_timestamp() + lease
    WHERE inscription_id = ANY (held);
END $$;
COMMENT ON FUNCTION aeneas.renew_claim IS 'Extends the lease of a batch.';


CREATE FUNCTION aeneas.release_claim(token uuid, ids bigint[], delay interval DEFAULT '0')
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    held CONSTANT bigint[] := aeneas.lock_claim(token, ids);
BEGIN
    UPDATE aeneas.queue SET claim = NULL, attempts = attempts - 1, available_at = now() + delay
    WHERE inscription_id = ANY (held);
    IF FOUND THEN
        NOTIFY aeneas_queue;
    END IF;
END $$;
COMMENT ON FUNCTION aeneas.release_claim IS 'Hands records back at no cost in attempts.';


CREATE FUNCTION aeneas.abandon_claim(token uuid, cause text) RETURNS void
LANGUAGE sql AS $$
    UPDATE aeneas.queue SET claim = NULL, available_at = now(), cause = abandon_claim.cause
    WHERE inscription_id = ANY (ARRAY(
        SELECT inscription_id FROM aeneas.queue WHERE claim = token FOR UPDATE SKIP LOCKED
    ));

    SELECT pg_notify('aeneas_queue', '');
$$;
COMMENT ON FUNCTION aeneas.abandon_claim IS
    'Ends the lease of a batch that crashed, at the cost of an attempt for each of its records.';


CREATE FUNCTION aeneas.retry_failed() RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    ids bigint[];
BEGIN
    LOCK TABLE aeneas.model IN ROW SHARE MODE;
    ids := ARRAY(
        SELECT id FROM aeneas.inscription
        WHERE id IN (
            SELECT inscription_id FROM aeneas.current_annotation
            WHERE state = 'failed' AND role IS NOT NULL
        )
        FOR NO KEY UPDATE SKIP LOCKED
    );
    DELETE FROM aeneas.annotation WHERE state = 'failed' AND inscription_id = ANY (ids);
    PERFORM aeneas.enqueue(ids, 1);
    RETURN cardinality(ids);
END $$;
COMMENT ON FUNCTION aeneas.retry_failed IS 'Queues failed records again, and counts them.';
