-- Inscriptions as their sources catalogue them, with their images and original files.

COMMENT ON SCHEMA aeneas IS 'Latin inscriptions, and what the Aeneas model finds about them.';
COMMENT ON TABLE aeneas.alembic_version IS 'The revision of this schema.';


CREATE TABLE aeneas.original (
    digest bytea NOT NULL,
    number integer NOT NULL,
    content bytea NOT NULL,
    PRIMARY KEY (digest, number)
);
COMMENT ON TABLE aeneas.original IS 'The bytes of imported files, in parts.';
COMMENT ON COLUMN aeneas.original.digest IS 'SHA-256 of the whole file.';
COMMENT ON COLUMN aeneas.original.number IS 'The place of this part in the file, from 0.';


CREATE TABLE aeneas.image (
    digest bytea PRIMARY KEY,
    content bytea NOT NULL,
    media_type text NOT NULL,
    width integer NOT NULL,
    height integer NOT NULL,
    verdict text NOT NULL CHECK (verdict IN ('photograph', 'drawing', 'blurred'))
);
ALTER TABLE aeneas.image ALTER content SET STORAGE EXTERNAL;  -- already compressed
COMMENT ON TABLE aeneas.image IS 'Image files as they came, each stored once.';
COMMENT ON COLUMN aeneas.image.digest IS 'SHA-256 of the content.';
COMMENT ON COLUMN aeneas.image.verdict IS 'photograph (fit for the model), drawing or blurred.';


CREATE TABLE aeneas.inscription (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    source text NOT NULL,
    identifier text NOT NULL,
    tm_id bigint,
    leiden text NOT NULL,
    text text,
    province text,
    not_before integer,
    not_after integer,
    metadata jsonb NOT NULL DEFAULT '{}',
    province_wording text,
    date_wording text,
    cross_references text[] NOT NULL DEFAULT '{}',
    location text,
    original_digest bytea,
    photograph_digest bytea REFERENCES aeneas.image ON DELETE SET NULL,
    revision integer NOT NULL DEFAULT 1,
    -- The identifier leads because records are mostly looked up without their source.
    UNIQUE (identifier, source)
);
CREATE INDEX inscription_province_idx ON aeneas.inscription (lower(province))
    WHERE province IS NOT NULL;
CREATE INDEX inscription_photograph_digest_idx ON aeneas.inscription (photograph_digest)
    WHERE photograph_digest IS NOT NULL;
COMMENT ON TABLE aeneas.inscription IS
    'The catalogue. Insert a source, an identifier and a Leiden text to have a record annotated.';
COMMENT ON COLUMN aeneas.inscription.source IS 'The corpus that the record comes from.';
COMMENT ON COLUMN aeneas.inscription.identifier IS 'The name of the record within its source.';
COMMENT ON COLUMN aeneas.inscription.tm_id IS 'The Trismegistos number of the monument.';
COMMENT ON COLUMN aeneas.inscription.leiden IS 'The edition, in Leiden notation.';
COMMENT ON COLUMN aeneas.inscription.text IS
    'The normal text, derived from leiden; a worker fills it in when it is null.';
COMMENT ON COLUMN aeneas.inscription.province IS 'The catalogued province, never a prediction.';
COMMENT ON COLUMN aeneas.inscription.not_before IS 'Earliest catalogued year; negative for BCE.';
COMMENT ON COLUMN aeneas.inscription.not_after IS 'Latest catalogued year; negative for BCE.';
COMMENT ON COLUMN aeneas.inscription.metadata IS 'Whatever else the source says of the record.';
COMMENT ON COLUMN aeneas.inscription.province_wording IS 'The province as the source words it.';
COMMENT ON COLUMN aeneas.inscription.date_wording IS 'The date as the source words it.';
COMMENT ON COLUMN aeneas.inscription.cross_references IS
    'The identifiers of the same stone in other sources.';
COMMENT ON COLUMN aeneas.inscription.location IS 'The imported file, and the member or row in it.';
COMMENT ON COLUMN aeneas.inscription.original_digest IS 'The imported file in aeneas.original.';
COMMENT ON COLUMN aeneas.inscription.photograph_digest IS
    'The representative image in aeneas.image, which the model is shown.';
COMMENT ON COLUMN aeneas.inscription.revision IS
    'Rises, by trigger, when something that results depend on changes.';


CREATE TABLE aeneas.inscription_image (
    inscription_id bigint NOT NULL REFERENCES aeneas.inscription ON DELETE CASCADE,
    image_digest bytea NOT NULL REFERENCES aeneas.image ON DELETE CASCADE,
    name text NOT NULL,
    position integer NOT NULL,
    PRIMARY KEY (inscription_id, image_digest)
);
CREATE INDEX inscription_image_image_digest_idx ON aeneas.inscription_image (image_digest);
COMMENT ON TABLE aeneas.inscription_image IS 'Which images show which inscriptions.';
COMMENT ON COLUMN aeneas.inscription_image.name IS 'The name that the image file came under.';
COMMENT ON COLUMN aeneas.inscription_image.position IS 'Orders the images of a record, best first.';


CREATE FUNCTION aeneas.revise_inscription() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NEW.leiden <> OLD.leiden THEN
        NEW.text := nullif(NEW.text, OLD.text);
    ELSIF NEW.text <> OLD.text THEN
        RAISE 'The text of % is derived from its edition: update leiden instead.', OLD.identifier
            USING ERRCODE = 'generated_always';
    END IF;

    NEW.revision := OLD.revision;
    IF (NEW.leiden, NEW.photograph_digest, NEW.province, NEW.not_before, NEW.not_after)
        IS DISTINCT FROM
        (OLD.leiden, OLD.photograph_digest, OLD.province, OLD.not_before, OLD.not_after)
        -- Results point into the text, and only annotating again brings a cleared one back.
        OR (NEW.text IS NULL AND OLD.text IS NOT NULL)
    THEN
        NEW.revision := OLD.revision + 1;
    END IF;
    RETURN NEW;
END $$;
COMMENT ON FUNCTION aeneas.revise_inscription IS
    'Keeps the revision and the normal text of a record in step with an update.';

CREATE TRIGGER revise BEFORE UPDATE ON aeneas.inscription
    FOR EACH ROW EXECUTE FUNCTION aeneas.revise_inscription();


CREATE FUNCTION aeneas.find_inscription(identifier text, source text DEFAULT NULL) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
DECLARE
    ids bigint[];
    sources text[];
BEGIN
    SELECT array_agg(i.id), array_agg(i.source ORDER BY i.source) INTO ids, sources
    FROM aeneas.inscription i
    WHERE i.identifier = find_inscription.identifier
        AND i.source = coalesce(find_inscription.source, i.source);

    IF ids IS NULL THEN
        RAISE 'There is no inscription "%"%.', identifier, coalesce(' in "' || source || '"', '')
            USING ERRCODE = 'invalid_parameter_value';
    ELSIF cardinality(ids) > 1 THEN
        RAISE '"%" is in several sources (%): say which source is meant.',
            identifier, array_to_string(sources, ', ') USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN ids[1];
END $$;
COMMENT ON FUNCTION aeneas.find_inscription IS
    'The id of the one record with an identifier; an error if it is unknown or ambiguous.';
