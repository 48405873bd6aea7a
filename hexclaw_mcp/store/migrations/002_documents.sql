-- One row for each distinct content, however often and by whomever it was stored.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- NULL once deleted. The row goes when the last of its passages has left the index.
    digest BLOB UNIQUE,
    -- As first stored, and never changed: taking a passage out of the index needs the same terms again.
    title TEXT NOT NULL,
    chars INTEGER NOT NULL,
    passages INTEGER NOT NULL,
    -- How many of its first passages should be in the index (all or none), and how many are.
    wanted INTEGER NOT NULL,
    indexed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX documents_pending ON documents (passages) WHERE indexed != wanted;

-- A document's content is its passages in order. The id is document_id << 14 | position.
CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    start INTEGER NOT NULL,
    text TEXT NOT NULL
);

-- Who stored a document, under what name, and when. No foreign key to jobs or runs: documents outlive them.
CREATE TABLE filings (
    id INTEGER PRIMARY KEY,
    document_id INTEGER NOT NULL REFERENCES documents,
    title TEXT NOT NULL,
    source TEXT NOT NULL,
    -- Whether newer content under the same source and title takes its place, and whether any has.
    versioned INTEGER NOT NULL,
    superseded INTEGER NOT NULL DEFAULT 0,
    job_id TEXT NOT NULL,
    job_name TEXT NOT NULL COLLATE NOCASE,
    run_id INTEGER,
    wake_id TEXT NOT NULL,
    first_at REAL NOT NULL,
    last_at REAL NOT NULL
);
CREATE UNIQUE INDEX filed_once ON filings (document_id, title, source, versioned, job_id, job_name, wake_id);
CREATE INDEX filings_versions ON filings (source, title, superseded) WHERE versioned;
CREATE INDEX filings_by_wake_up ON filings (wake_id) WHERE wake_id != '';
CREATE INDEX filings_by_time ON filings (superseded, last_at, document_id, first_at);
CREATE INDEX filings_by_job_id ON filings (job_id, superseded, last_at, document_id, first_at);
CREATE INDEX filings_by_job_name ON filings (job_name, superseded, last_at, document_id, first_at);

CREATE TABLE document_tags (
    tag TEXT NOT NULL,
    document_id INTEGER NOT NULL REFERENCES documents,
    PRIMARY KEY (tag, document_id)
) WITHOUT ROWID;
CREATE INDEX tags_by_document ON document_tags (document_id);

-- Only which passages hold a term. Terms arrive ready made, with spaces between them.
CREATE VIRTUAL TABLE postings USING fts5 (
    terms, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '!'"
);
-- At the default of 4, three new segments make a 'merge' report no work while a purge is half done.
INSERT INTO postings (postings, rank) VALUES ('usermerge', 2);

CREATE TABLE index_state (
    passages INTEGER NOT NULL,
    -- FTS5 keeps the terms of what was deleted until all its segments are merged into one.
    purge TEXT CHECK (purge IN ('due', 'begun'))
);
INSERT INTO index_state VALUES (0, NULL);

CREATE TRIGGER count_indexed_passages AFTER UPDATE OF indexed ON documents BEGIN
    UPDATE index_state SET passages = passages + new.indexed - old.indexed;
END;
