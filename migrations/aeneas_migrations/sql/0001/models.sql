-- Adding, switching and removing models.
--
-- Roles change under an EXCLUSIVE lock on aeneas.model. Readers pass it and writers of results do
-- not, so no record leaves the queue on the strength of an outdated list of models.

CREATE FUNCTION aeneas.add_model(name text, content bytea, dimensions integer, description jsonb)
RETURNS integer LANGUAGE plpgsql SET lock_timeout = '30s' AS $$
DECLARE
    new_digest CONSTANT bytea := sha256(content);
    model_id integer;
BEGIN
    IF dimensions NOT BETWEEN 1 AND 4000 THEN
        RAISE 'The embeddings of "%" have % dimensions, and pgvector indexes from 1 to 4000.',
            name, dimensions USING ERRCODE = 'invalid_parameter_value';
    END IF;

    INSERT INTO aeneas.model (name, description, dimensions, digest, content)
    VALUES (name, description, dimensions, new_digest, content)
    ON CONFLICT DO NOTHING
    RETURNING id INTO model_id;

    IF FOUND THEN
        RETURN model_id;
    END IF;

    SELECT m.id INTO model_id FROM aeneas.model m
    WHERE m.name = add_model.name AND m.digest = new_digest;
    IF NOT FOUND THEN
        RAISE 'Another model is already named "%": remove it, or use a different name.', name
            USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN model_id;
END $$;
COMMENT ON FUNCTION aeneas.add_model IS 'Stores a model, out of service. Safe to repeat.';


CREATE FUNCTION aeneas.find_model(name text) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
    model_id CONSTANT integer := (SELECT m.id FROM aeneas.model m WHERE m.name = find_model.name);
BEGIN
    IF model_id IS NULL THEN
        RAISE 'There is no model "%": see `aeneas-db model list`.', name
            USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN model_id;
END $$;
COMMENT ON FUNCTION aeneas.find_model IS 'The id of the model with a name; an error if unknown.';


CREATE VIEW aeneas.switch_progress AS
SELECT active.inscription_id,
    CASE
        WHEN incoming.state IS NULL THEN 'waiting'
        WHEN incoming.state = 'failed' AND active.state = 'done' THEN 'failed'
        ELSE 'done'
    END AS state,
    incoming.reason
FROM aeneas.model m
JOIN aeneas.current_annotation active ON active.role = 'active'
LEFT JOIN aeneas.annotation incoming ON incoming.inscription_id = active.inscription_id
    AND incoming.model_id = m.id AND incoming.revision = active.revision
WHERE m.role = 'incoming';
COMMENT ON VIEW aeneas.switch_progress IS
    'During a switch, how the incoming model stands with each record that the active one has.';
COMMENT ON COLUMN aeneas.switch_progress.state IS
    'waiting, done, or failed where the active model succeeded, which holds the switch.';


CREATE FUNCTION aeneas.queue_switch() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO aeneas.queue (inscription_id, priority)
    SELECT i.id, 2 FROM aeneas.inscription i
    WHERE i.id IN (SELECT inscription_id FROM aeneas.switch_progress WHERE state = 'waiting')
        AND NOT EXISTS (SELECT FROM aeneas.queue q WHERE q.inscription_id = i.id)
    FOR NO KEY UPDATE SKIP LOCKED
    ON CONFLICT DO NOTHING;
    IF FOUND THEN
        NOTIFY aeneas_queue;
    END IF;
END $$;
COMMENT ON FUNCTION aeneas.queue_switch IS
    'Queues, behind all else, the records that the incoming model lacks and that are not in use.';


CREATE FUNCTION aeneas.cancel_switch() RETURNS void
LANGUAGE sql AS $$
    UPDATE aeneas.model SET role = NULL WHERE role = 'incoming';

    DELETE FROM aeneas.queue WHERE inscription_id IN (
        SELECT inscription_id FROM aeneas.queue WHERE priority = 2 FOR UPDATE SKIP LOCKED
    );
$$;
COMMENT ON FUNCTION aeneas.cancel_switch IS
    'Takes the incoming model out of service. Its results so far are kept.';


CREATE FUNCTION aeneas.complete_switch() RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    incoming_id CONSTANT integer := (SELECT id FROM aeneas.model WHERE role = 'incoming');
BEGIN
    -- Workers ask after every batch, so the usual answers come from an index.
    IF incoming_id IS NULL OR (SELECT max(priority) FROM aeneas.queue) = 2 THEN
        RETURN false;
    END IF;
    IF EXISTS (
        SELECT FROM aeneas.annotation a,
            LATERAL (
                SELECT state FROM aeneas.switch_progress WHERE inscription_id = a.inscription_id
                OFFSET 0  -- one lookup a failure
            ) progress
        WHERE a.model_id = incoming_id AND a.state = 'failed' AND progress.state = 'failed'
    ) THEN
        RETURN false;
    END IF;
    IF EXISTS (SELECT FROM aeneas.switch_progress WHERE state <> 'done') THEN
        PERFORM aeneas.queue_switch();
        RETURN false;
    END IF;

    LOCK TABLE aeneas.model IN EXCLUSIVE MODE;
    IF NOT EXISTS (SELECT FROM aeneas.model WHERE id = incoming_id AND role = 'incoming')
        OR EXISTS (SELECT FROM aeneas.switch_progress WHERE state <> 'done')
    THEN
        RETURN false;
    END IF;
    UPDATE aeneas.model SET role = NULL WHERE role = 'active';
    UPDATE aeneas.model SET role = 'active' WHERE id = incoming_id;
    NOTIFY aeneas_queue;
    RETURN true;
END $$;
COMMENT ON FUNCTION aeneas.complete_switch IS
    'Makes the incoming model active if it has caught up, and says whether it did.';


CREATE FUNCTION aeneas.activate_model(name text) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = '30s' AS $$
DECLARE
    model_id integer;
    present_role text;
BEGIN
    LOCK TABLE aeneas.model IN EXCLUSIVE MODE;
    model_id := aeneas.find_model(name);
    present_role := (SELECT role FROM aeneas.model WHERE id = model_id);

    IF present_role IS DISTINCT FROM 'incoming' THEN
        PERFORM aeneas.cancel_switch();
    END IF;
    IF present_role = 'active' THEN
        RETURN true;
    END IF;
    UPDATE aeneas.model SET role = 'incoming' WHERE id = model_id;
    PERFORM aeneas.queue_switch();
    RETURN aeneas.complete_switch();
END $$;
COMMENT ON FUNCTION aeneas.activate_model IS
    'Starts a switch to a model, and says whether that model is active already.';


CREATE FUNCTION aeneas.remove_model(name text) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '30s' AS $$
DECLARE
    model_id CONSTANT integer := aeneas.find_model(name);
    present_role text;
BEGIN
    SELECT role INTO present_role FROM aeneas.model WHERE id = model_id FOR UPDATE;
    IF present_role = 'active' THEN
        RAISE '"%" is the active model: activate another before removing it.', name
            USING ERRCODE = 'invalid_parameter_value';
    ELSIF present_role = 'incoming' THEN
        PERFORM aeneas.cancel_switch();
    END IF;
    DELETE FROM aeneas.model WHERE id = model_id;
    PERFORM aeneas.drop_old_search_indexes();
END $$;
COMMENT ON FUNCTION aeneas.remove_model IS
    'Deletes a model that is not active, with its results and its index.';
