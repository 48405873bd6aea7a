-- What a run or a message says, as JSON. It goes when they do; the table `items` is kept for much longer.
ALTER TABLE runs ADD COLUMN items TEXT NOT NULL DEFAULT '[]';
ALTER TABLE inbox ADD COLUMN items TEXT NOT NULL DEFAULT '[]';
ALTER TABLE deliveries ADD COLUMN items TEXT NOT NULL DEFAULT '[]';

-- The jobs that have items or points. Those outlive their job, so its name is kept here.
CREATE TABLE reporters (
    job_id TEXT PRIMARY KEY,
    name TEXT NOT NULL COLLATE NOCASE,
    items INTEGER NOT NULL DEFAULT 0
);
CREATE TRIGGER rename_reporter AFTER UPDATE OF name ON jobs
BEGIN
    UPDATE reporters SET name = new.name WHERE job_id = new.id;
END;

CREATE TABLE items (
    -- The second in which it was seen, then 21 bits for its place in that second. A stretch of time is thus a range
    -- of ids, in the full-text index too.
    id INTEGER PRIMARY KEY,
    job_id TEXT NOT NULL REFERENCES reporters,
    title TEXT NOT NULL,
    link TEXT NOT NULL,
    summary TEXT NOT NULL,
    published TEXT NOT NULL,
    fields TEXT NOT NULL
);
CREATE INDEX items_by_job ON items (job_id);
CREATE VIRTUAL TABLE item_terms USING fts5 (terms, detail = none, columnsize = 0, tokenize = "ascii tokenchars '!'");

-- Totals are summed from days, not counted from items. The job '' stands for all of them.
CREATE TABLE item_days (
    job_id TEXT NOT NULL,
    day INTEGER NOT NULL,
    items INTEGER NOT NULL,
    PRIMARY KEY (job_id, day)
) WITHOUT ROWID;
CREATE TRIGGER count_item AFTER INSERT ON items
BEGIN
    UPDATE reporters SET items = items + 1 WHERE job_id = new.job_id;
    INSERT INTO item_days VALUES (new.job_id, (new.id >> 21) / 86400, 1), ('', (new.id >> 21) / 86400, 1)
    ON CONFLICT DO UPDATE SET items = items + 1;
END;
CREATE TRIGGER discount_item AFTER DELETE ON items
BEGIN
    UPDATE reporters SET items = items - 1 WHERE job_id = old.job_id;
    UPDATE item_days SET items = items - 1 WHERE job_id IN (old.job_id, '') AND day = (old.id >> 21) / 86400;
    DELETE FROM item_days WHERE job_id IN (old.job_id, '') AND day = (old.id >> 21) / 86400 AND items = 0;
END;

-- Another unit makes another series: dollars and euros have no lowest value in common.
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    job_id TEXT NOT NULL REFERENCES reporters,
    name TEXT NOT NULL,
    unit TEXT NOT NULL,
    points INTEGER NOT NULL DEFAULT 0,
    UNIQUE (job_id, name, unit)
);
CREATE TABLE points (
    series_id INTEGER NOT NULL REFERENCES series,
    at REAL NOT NULL,
    -- Orders the points of one moment.
    place INTEGER NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (series_id, at, place)
) WITHOUT ROWID;
CREATE TABLE point_days (
    series_id INTEGER NOT NULL REFERENCES series,
    day INTEGER NOT NULL,
    points INTEGER NOT NULL,
    low REAL NOT NULL,
    high REAL NOT NULL,
    PRIMARY KEY (series_id, day)
) WITHOUT ROWID;
CREATE TRIGGER count_point AFTER INSERT ON points
BEGIN
    UPDATE series SET points = points + 1 WHERE id = new.series_id;
    INSERT INTO point_days VALUES (new.series_id, CAST(new.at / 86400 AS INTEGER), 1, new.value, new.value)
    ON CONFLICT DO UPDATE SET points = points + 1, low = min(low, new.value), high = max(high, new.value);
END;
