CREATE TABLE aeneas.account (
    name text PRIMARY KEY,
    password_hash text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
COMMENT ON TABLE aeneas.account IS 'Who may use the review site.';
COMMENT ON COLUMN aeneas.account.password_hash IS 'Argon2id, with its salt and parameters.';

-- Readers are granted SELECT on the whole schema, which must not show them the hashes.
ALTER TABLE aeneas.account ENABLE ROW LEVEL SECURITY;
CREATE POLICY editors_only ON aeneas.account
    USING (has_table_privilege('aeneas.decision'::regclass, 'INSERT'));


CREATE TABLE aeneas.session (
    token_digest bytea PRIMARY KEY,
    account text NOT NULL REFERENCES aeneas.account ON DELETE CASCADE,
    expires_at timestamptz NOT NULL
);
COMMENT ON TABLE aeneas.session IS 'Browsers that are signed in to the review site.';
COMMENT ON COLUMN aeneas.session.token_digest IS 'SHA-256 of the cookie.';
