-- The last thing that the person was told about something that can fail.
CREATE TABLE alarms (
    -- NULL for a target, which many jobs share.
    job_id TEXT REFERENCES jobs ON DELETE CASCADE,
    -- A target's name, a source's URL, or '' for the job itself.
    subject TEXT NOT NULL,
    word TEXT NOT NULL CHECK (word IN ('failing', 'unsteady', 'recovered')),
    told_at REAL NOT NULL,
    failed_at REAL NOT NULL
);
CREATE UNIQUE INDEX one_alarm_per_subject ON alarms (coalesce(job_id, ''), subject);
CREATE INDEX alarms_by_job ON alarms (job_id);
INSERT INTO alarms
SELECT id, '', iif(alerted_at >= failing_since, 'failing', 'recovered'), alerted_at, alerted_at
FROM jobs WHERE alerted_at IS NOT NULL;
ALTER TABLE jobs DROP COLUMN alerted_at;

-- The sources that a job could not read in its last run, though it read others.
CREATE TABLE failing_sources (
    job_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    url TEXT NOT NULL,
    error TEXT NOT NULL,
    since REAL NOT NULL,
    failures INTEGER NOT NULL,
    PRIMARY KEY (job_id, url)
) WITHOUT ROWID;

-- The hosts that have asked, with Retry-After, to be left alone.
CREATE TABLE resting_hosts (host TEXT PRIMARY KEY, since REAL NOT NULL, until REAL NOT NULL) WITHOUT ROWID;

-- The recipe for several sources put a failing one into its news.
UPDATE versions SET script = replace(replace(script,
'        if failures % 100 == 3:
            warnings.append("Failed %d times in a row: %s" % (failures, faults[-1]))
', '        source_failed(url, why)
'),
'        if failures % 100 == 3:
            warnings.append("已连续 %d 次读取失败：%s" % (failures, faults[-1]))
', '        source_failed(url, why)
') WHERE instr(script, 'if failures % 100 == 3:');
