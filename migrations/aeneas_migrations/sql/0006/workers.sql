CREATE TABLE aeneas.worker (
    id uuid PRIMARY KEY,
    host text NOT NULL,
    pid integer NOT NULL,
    processes integer NOT NULL,
    started_at timestamptz NOT NULL DEFAULT now(),
    seen_at timestamptz NOT NULL DEFAULT now()
);
COMMENT ON TABLE aeneas.worker IS 'The commands that annotate, for `aeneas-db status`.';
COMMENT ON COLUMN aeneas.worker.processes IS 'How many batches it works on at once.';
COMMENT ON COLUMN aeneas.worker.seen_at IS
    'Renewed every few seconds. The row of a worker that was killed stays for a while.';
