-- Models and their results. Ranked lists are arrays here, and rows in the views.

CREATE TABLE aeneas.model (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    role text UNIQUE CHECK (role IN ('active', 'incoming')),
    description jsonb NOT NULL,
    dimensions integer NOT NULL,
    embedding_mean real[] CHECK (cardinality(embedding_mean) = dimensions),
    embedding_deviation real[] CHECK (cardinality(embedding_deviation) = dimensions),
    indexed_through bigint NOT NULL DEFAULT 0,
    digest bytea NOT NULL,
    content bytea NOT NULL
) WITH (autovacuum_analyze_threshold = 0);  -- or the planner takes it for hundreds of rows
ALTER TABLE aeneas.model ALTER content SET STORAGE EXTERNAL;  -- weights do not compress
COMMENT ON TABLE aeneas.model IS 'Models, with the weights that workers load.';
COMMENT ON COLUMN aeneas.model.role IS
    'active: the views show it. incoming: it takes over when it has caught up. Otherwise null.';
COMMENT ON COLUMN aeneas.model.description IS 'What the model file says about itself.';
COMMENT ON COLUMN aeneas.model.dimensions IS 'The length of its embeddings.';
COMMENT ON COLUMN aeneas.model.embedding_mean IS
    'Subtracted from each embedding; null until a worker fixes it.';
COMMENT ON COLUMN aeneas.model.embedding_deviation IS
    'Divides each embedding; null until a worker fixes it.';
COMMENT ON COLUMN aeneas.model.indexed_through IS 'The last embedding.number in its search index.';
COMMENT ON COLUMN aeneas.model.digest IS 'SHA-256 of the content.';
COMMENT ON COLUMN aeneas.model.content IS 'The model as a safetensors file.';


CREATE TABLE aeneas.corpus (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    version bigint NOT NULL DEFAULT 0,
    refreshed bigint NOT NULL DEFAULT 0
);
INSERT INTO aeneas.corpus DEFAULT VALUES;
COMMENT ON TABLE aeneas.corpus IS 'The state of the catalogue as evidence, in one row.';
COMMENT ON COLUMN aeneas.corpus.version IS 'Rises with each record that comes, changes or goes.';
COMMENT ON COLUMN aeneas.corpus.refreshed IS 'Results from before this version are to be renewed.';


CREATE TABLE aeneas.annotation (
    inscription_id bigint NOT NULL REFERENCES aeneas.inscription ON DELETE CASCADE,
    model_id integer NOT NULL REFERENCES aeneas.model ON DELETE CASCADE,
    revision integer NOT NULL,
    annotated_at timestamptz NOT NULL DEFAULT now(),
    state text NOT NULL CHECK (state IN ('done', 'skipped', 'failed')),
    reason text,
    in_training boolean NOT NULL DEFAULT false,
    corpus_version bigint,
    PRIMARY KEY (inscription_id, model_id)
);
CREATE INDEX annotation_failed_idx ON aeneas.annotation (model_id) WHERE state = 'failed';
COMMENT ON TABLE aeneas.annotation IS
    'The last pass of one model over one record. It owns the results of that pass.';
COMMENT ON COLUMN aeneas.annotation.revision IS 'The revision of the record that was read.';
COMMENT ON COLUMN aeneas.annotation.state IS 'done, skipped or failed.';
COMMENT ON COLUMN aeneas.annotation.reason IS 'Why the record was skipped or failed.';
COMMENT ON COLUMN aeneas.annotation.in_training IS 'Whether the model learned from this text.';
COMMENT ON COLUMN aeneas.annotation.corpus_version IS 'Of the evidence that was weighed, if any.';


CREATE TABLE aeneas.date_result (
    inscription_id bigint NOT NULL,
    model_id integer NOT NULL,
    mean integer NOT NULL,
    median integer NOT NULL,
    low integer NOT NULL,
    high integer NOT NULL,
    decades real[] NOT NULL,
    PRIMARY KEY (inscription_id, model_id),
    FOREIGN KEY (inscription_id, model_id) REFERENCES aeneas.annotation ON DELETE CASCADE
);
COMMENT ON TABLE aeneas.date_result IS 'Storage behind aeneas.dates, which describes the columns.';


CREATE TABLE aeneas.province_name (
    id smallint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE
);
COMMENT ON TABLE aeneas.province_name IS 'Short codes for the provinces that results have named.';

CREATE TABLE aeneas.province_result (
    inscription_id bigint NOT NULL,
    model_id integer NOT NULL,
    province_ids smallint[] NOT NULL,
    probabilities real[] NOT NULL,
    PRIMARY KEY (inscription_id, model_id),
    FOREIGN KEY (inscription_id, model_id) REFERENCES aeneas.annotation ON DELETE CASCADE
);
COMMENT ON TABLE aeneas.province_result IS 'Storage behind aeneas.provinces.';
COMMENT ON COLUMN aeneas.province_result.province_ids IS 'From aeneas.province_name, best first.';
COMMENT ON COLUMN aeneas.province_result.probabilities IS 'One for each of province_ids.';


CREATE TABLE aeneas.gap_result (
    inscription_id bigint NOT NULL,
    model_id integer NOT NULL,
    gap integer NOT NULL,
    line integer NOT NULL,
    length integer,
    edition_start integer NOT NULL,
    edition_length integer NOT NULL,
    text_start integer NOT NULL,
    text_length integer NOT NULL,
    kind text NOT NULL,
    state text NOT NULL,
    reason text,
    hypotheses text[] NOT NULL,
    probabilities real[] NOT NULL,
    attested_ranks smallint[] NOT NULL,
    attesting_ids bigint[] NOT NULL,
    PRIMARY KEY (inscription_id, model_id, gap),
    FOREIGN KEY (inscription_id, model_id) REFERENCES aeneas.annotation ON DELETE CASCADE
);
COMMENT ON TABLE aeneas.gap_result IS
    'Storage behind aeneas.gaps, which describes the columns, and aeneas.restorations.';
COMMENT ON COLUMN aeneas.gap_result.hypotheses IS 'The letters proposed, best first.';
COMMENT ON COLUMN aeneas.gap_result.probabilities IS 'One for each of hypotheses.';
COMMENT ON COLUMN aeneas.gap_result.attested_ranks IS 'For each of attesting_ids, its hypothesis.';
COMMENT ON COLUMN aeneas.gap_result.attesting_ids IS 'Inscriptions that attest a hypothesis.';


CREATE TABLE aeneas.check_result (
    inscription_id bigint NOT NULL,
    model_id integer NOT NULL,
    number integer NOT NULL,
    score real NOT NULL,
    line integer,
    edition_start integer,
    edition_length integer,
    text_start integer,
    text_length integer,
    kind text NOT NULL CHECK (kind IN ('restoration', 'date', 'province')),
    editor_reading text NOT NULL,
    suggestion text,
    reason text,
    attesting_ids bigint[] NOT NULL,
    PRIMARY KEY (inscription_id, model_id, number),
    FOREIGN KEY (inscription_id, model_id) REFERENCES aeneas.annotation ON DELETE CASCADE
);
CREATE INDEX check_result_score_idx ON aeneas.check_result (model_id, score);
COMMENT ON TABLE aeneas.check_result IS 'Storage behind aeneas.checks, which describes the columns.';


CREATE TABLE aeneas.saliency_result (
    inscription_id bigint NOT NULL,
    model_id integer NOT NULL,
    task text NOT NULL,
    weights real[] NOT NULL,
    PRIMARY KEY (inscription_id, model_id, task),
    FOREIGN KEY (inscription_id, model_id) REFERENCES aeneas.annotation ON DELETE CASCADE
);
COMMENT ON TABLE aeneas.saliency_result IS
    'Storage behind aeneas.saliency, which describes the columns.';


-- Not an identity, which TRUNCATE can restart below the numbers that an index covers.
CREATE SEQUENCE aeneas.embedding_number;

CREATE TABLE aeneas.embedding (
    inscription_id bigint NOT NULL,
    number bigint NOT NULL DEFAULT nextval('aeneas.embedding_number'),
    model_id integer NOT NULL,
    embedding halfvec NOT NULL,
    PRIMARY KEY (inscription_id, model_id),
    FOREIGN KEY (inscription_id, model_id) REFERENCES aeneas.annotation ON DELETE CASCADE
);
ALTER TABLE aeneas.embedding ALTER embedding SET STORAGE PLAIN;  -- scans read no TOAST
CREATE INDEX embedding_number_idx ON aeneas.embedding (model_id, number);
COMMENT ON TABLE aeneas.embedding IS 'What aeneas.parallels() searches.';
COMMENT ON COLUMN aeneas.embedding.number IS 'Rises with each that is written, by any model.';
COMMENT ON COLUMN aeneas.embedding.embedding IS 'Standardised; comparable within one model only.';
