-- The outbox: one row for each message and target. `id` is the order of sending.
CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message_key TEXT NOT NULL,
    job_id TEXT REFERENCES jobs (id) ON DELETE CASCADE,
    run_id INTEGER,
    target TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'pending'
        CHECK (status IN ('pending', 'sending', 'sent', 'failed', 'unknown')),
    attempts INTEGER NOT NULL DEFAULT 0,
    parts_sent INTEGER NOT NULL DEFAULT 0,
    -- The sum of the waits between attempts, so that time asleep does not count towards giving up.
    waited_s REAL NOT NULL DEFAULT 0,
    backoff_s REAL NOT NULL DEFAULT 0,
    error TEXT,
    created_at REAL NOT NULL,
    due_at REAL NOT NULL DEFAULT 0,
    finished_at REAL,
    job TEXT NOT NULL,
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    content TEXT NOT NULL,
    CHECK ((finished_at IS NULL) = (status IN ('pending', 'sending')))
);
CREATE INDEX unsent_deliveries ON deliveries (target, id) WHERE finished_at IS NULL;
CREATE INDEX deliveries_by_job ON deliveries (job_id, id);

-- What jobs.last_delivery_error is made from.
CREATE TABLE failing_targets (
    job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    target TEXT NOT NULL,
    error TEXT NOT NULL,
    PRIMARY KEY (job_id, target)
) WITHOUT ROWID;

-- Messages outlive their job, so job_id is no foreign key.
CREATE TABLE inbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message_key TEXT,
    job_id TEXT,
    run_id INTEGER,
    -- What a notice is about. There is one unread notice for each topic.
    topic TEXT,
    -- For the notice about a full inbox: how many messages it stands for.
    dropped INTEGER NOT NULL DEFAULT 0,
    created_at REAL NOT NULL,
    read_at REAL,
    characters INTEGER NOT NULL,
    characters_read INTEGER NOT NULL DEFAULT 0,
    job TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('result', 'alert')),
    title TEXT NOT NULL,
    content TEXT NOT NULL
);
CREATE INDEX unread_messages ON inbox (id, kind) WHERE read_at IS NULL;
CREATE INDEX messages_by_key ON inbox (message_key);
CREATE UNIQUE INDEX one_unread_notice ON inbox (topic) WHERE topic IS NOT NULL AND read_at IS NULL;

-- Each `sealed` column is encrypted with the key in vault.key.
CREATE TABLE secrets (name TEXT PRIMARY KEY COLLATE NOCASE, hosts TEXT NOT NULL, sealed BLOB NOT NULL);
CREATE TABLE targets (name TEXT PRIMARY KEY COLLATE NOCASE, kind TEXT NOT NULL, sealed BLOB NOT NULL);
CREATE TABLE environment (
    name TEXT PRIMARY KEY,
    plain TEXT,
    sealed BLOB,
    CHECK ((plain IS NULL) != (sealed IS NULL))
);
