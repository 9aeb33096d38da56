CREATE FUNCTION aeneas.plain_words(edition text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN translate(
    -- The limit keeps any text within what a tsvector holds.
    regexp_replace(lower(left(edition, 50000)), '-\s*[\n/]\s*|[][(){}<>⟦⟧⌜⌝?!/\u0323]', '', 'g'),
    'vj-.:=@+', 'ui      '
);
COMMENT ON FUNCTION aeneas.plain_words IS
    'An edition without brackets or breaks inside words, in lower case, with u for v and i for j.';


CREATE FUNCTION aeneas.words_of(leiden text, normal_text text) RETURNS tsvector
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN strip(to_tsvector(
    'simple', aeneas.plain_words(leiden) || ' ' || aeneas.plain_words(normal_text)
));
COMMENT ON FUNCTION aeneas.words_of IS 'The words of a record, both expanded and as on the stone.';

-- A plain INSERT leaves the text to a worker, and so pays nothing for this index.
CREATE INDEX inscription_words_idx ON aeneas.inscription USING gin (aeneas.words_of(leiden, text))
    WHERE text IS NOT NULL;

CREATE INDEX inscription_source_idx ON aeneas.inscription (source);
