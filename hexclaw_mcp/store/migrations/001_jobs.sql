CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL COLLATE NOCASE,
    status TEXT NOT NULL CHECK (status IN ('draft', 'active', 'paused', 'done')),
    spec TEXT NOT NULL,
    schedule TEXT GENERATED ALWAYS AS (iif(json_valid(spec), json_extract(spec, '$.schedule'), '')),
    webhook_token TEXT NOT NULL UNIQUE,
    version INTEGER NOT NULL DEFAULT 0,
    pending TEXT,
    request_digest TEXT,
    idempotency_key TEXT UNIQUE,
    created_at REAL NOT NULL,
    next_due REAL,
    recheck_at REAL,
    good_run INTEGER,
    tokens INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    -- Failures in a row that were no outage, since the last repair.
    breakages INTEGER NOT NULL DEFAULT 0,
    failing_since REAL,
    alerted_at REAL,
    woke_at REAL,
    last_error TEXT,
    last_success_at REAL,
    last_delivery_error TEXT,
    last_delivered_at REAL,
    CHECK (status = 'active' OR next_due IS NULL)
);
CREATE INDEX jobs_by_name ON jobs (name);
CREATE INDEX jobs_by_request ON jobs (request_digest);
CREATE INDEX jobs_by_schedule ON jobs (schedule);
CREATE INDEX jobs_by_status ON jobs (status);
CREATE INDEX jobs_by_due_time ON jobs (next_due) WHERE next_due IS NOT NULL;
CREATE INDEX jobs_by_recheck ON jobs (recheck_at) WHERE recheck_at IS NOT NULL;

CREATE TABLE versions (
    job_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    version INTEGER NOT NULL,
    author TEXT NOT NULL,
    reason TEXT NOT NULL,
    created_at REAL NOT NULL,
    -- The lookups that have found something in this version's trial and in every run since.
    expected TEXT NOT NULL,
    script TEXT NOT NULL,
    PRIMARY KEY (job_id, version)
);

CREATE TABLE memory (
    job_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (job_id, key)
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    job_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    origin TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('running', 'success', 'error', 'skipped', 'waiting', 'held')),
    version INTEGER,
    scheduled_for REAL,
    started_at REAL NOT NULL,
    -- While running: when the next attempt is due, or NULL during one.
    attempt_at REAL,
    attempts INTEGER NOT NULL DEFAULT 0,
    posted INTEGER NOT NULL DEFAULT 0,
    duration_ms REAL,
    count INTEGER,
    reason TEXT,
    cause TEXT,
    error TEXT,
    title TEXT,
    content TEXT,
    logs TEXT NOT NULL DEFAULT '[]',
    -- For a step of a graph: the run that set it going.
    round INTEGER,
    trigger TEXT
);
CREATE INDEX runs_by_job ON runs (job_id, id);
CREATE INDEX unfinished_runs ON runs (job_id, id, attempt_at) WHERE status = 'running';
-- A clock that is set back brings a tick round again; only one insert succeeds.
CREATE UNIQUE INDEX one_run_per_tick ON runs (job_id, scheduled_for) WHERE origin = 'tick';
-- Two attempts at once would each overwrite the other's memory.
CREATE UNIQUE INDEX one_attempt_per_job ON runs (job_id) WHERE status = 'running' AND attempt_at IS NULL;

CREATE TABLE exchanges (
    job_id TEXT NOT NULL,
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    digest TEXT NOT NULL,
    details TEXT NOT NULL,
    PRIMARY KEY (run_id, position)
) WITHOUT ROWID;
CREATE INDEX exchanges_by_body ON exchanges (job_id, digest);

CREATE TABLE bodies (
    job_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    packed BLOB NOT NULL,
    PRIMARY KEY (job_id, digest)
);
CREATE TRIGGER drop_unused_body AFTER DELETE ON exchanges
WHEN NOT EXISTS (SELECT 1 FROM exchanges WHERE job_id = old.job_id AND digest = old.digest)
BEGIN
    DELETE FROM bodies WHERE job_id = old.job_id AND digest = old.digest;
END;

CREATE TABLE repairs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    job_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    status TEXT NOT NULL,
    author TEXT NOT NULL DEFAULT 'rule',
    broken_version INTEGER NOT NULL,
    failed_run INTEGER NOT NULL,
    version INTEGER,
    started_at REAL NOT NULL,
    -- When it took from the job's allowance: before the model or an agent was asked.
    charged_at REAL,
    rejections INTEGER NOT NULL DEFAULT 0,
    -- A change that the person has confirmed, and that is yet to be proved.
    confirmed TEXT,
    detail TEXT NOT NULL DEFAULT ''
);
CREATE INDEX repairs_by_job ON repairs (job_id, id);
CREATE INDEX running_repairs ON repairs (id) WHERE status = 'running';
CREATE UNIQUE INDEX one_open_repair_per_job ON repairs (job_id)
WHERE status IN ('running', 'waiting', 'unconfirmed', 'on_probation');

CREATE TABLE wake_ups (
    id TEXT PRIMARY KEY,
    job_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    repair_id INTEGER REFERENCES repairs ON DELETE CASCADE,
    created_at REAL NOT NULL,
    -- When it may next be claimed. A claim is a lease: it moves this forward.
    ready_at REAL NOT NULL,
    holder TEXT,
    -- What the holder was given: this much of the context, gathered by the runs up to this one.
    claimed_chars INTEGER NOT NULL DEFAULT 0,
    claimed_run INTEGER NOT NULL DEFAULT 0,
    errors INTEGER NOT NULL DEFAULT 0,
    reminded INTEGER NOT NULL DEFAULT 0,
    context TEXT NOT NULL
);
CREATE UNIQUE INDEX one_wake_up_per_job ON wake_ups (job_id) WHERE repair_id IS NULL;

CREATE TABLE webhook_calls (
    job_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    key TEXT,
    at REAL NOT NULL,
    UNIQUE (job_id, key)
);
CREATE INDEX webhook_calls_by_time ON webhook_calls (job_id, at);

-- The results that a job has of those it follows, while it waits for the rest.
CREATE TABLE inputs (
    job_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    upstream_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    -- Results of one round go together. Where there are no rounds it is 0, and a newer result replaces an older.
    round INTEGER NOT NULL,
    result TEXT NOT NULL,
    PRIMARY KEY (job_id, round, upstream_id)
);

-- What unattended work has used of each daily allowance.
CREATE TABLE spending (
    day TEXT NOT NULL,
    allowance TEXT NOT NULL,
    used INTEGER NOT NULL DEFAULT 0,
    alerted INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (day, allowance)
);

CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    job_id TEXT NOT NULL,
    at REAL NOT NULL,
    decision TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE INDEX decisions_by_job ON decisions (job_id, id);
