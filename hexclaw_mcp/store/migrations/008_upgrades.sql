-- Upgrades that take more than SQL. Each row goes in the transaction that does its work.
CREATE TABLE upgrades_due (name TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO upgrades_due SELECT 'keys'
WHERE EXISTS (SELECT 1 FROM jobs) OR EXISTS (SELECT 1 FROM filings) OR EXISTS (SELECT 1 FROM inbox);

-- The collect recipe's loop has become a builtin, which fetches an article again if it was down.
UPDATE versions SET script = replace(script, '    for n, e in enumerate(fresh):
        text = html_text(e.get("content") or e.get("summary", ""))
        if not text and e["link"].startswith("http") and n < 25:
            page = http_get(e["link"], timeout_s = 8)
            text = article_text(page["body"]) if page["status"] == 200 else ""
        kb_ingest(e["title"], text or e["title"] + "\n" + e["link"], e["link"])
', '    kb_collect(fresh)
')
WHERE author != 'caller';

-- A failing source that the recipe has told of is not told again.
INSERT INTO alarms
SELECT job_id, substr(key, length('state:failures of ') + 1), 'failing', last_success_at, last_success_at
FROM memory JOIN jobs ON jobs.id = job_id
WHERE key GLOB 'state:failures of *' AND CAST(value AS INTEGER) >= 3 AND last_success_at IS NOT NULL AND EXISTS (
    SELECT 1 FROM versions WHERE job_id = jobs.id AND version = jobs.version AND instr(script, 'source_failed(url, why)')
);

-- The jobs that may yet become watches. A recipe's script also arrives by import, and with an update that has waited.
CREATE TABLE recipe_jobs (job_id TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE) WITHOUT ROWID;
INSERT INTO recipe_jobs SELECT DISTINCT job_id FROM versions WHERE instr(reason, ' by recipe: ');
CREATE TRIGGER note_recipe_job AFTER INSERT ON versions
WHEN instr(new.reason, ' by recipe: ')
    AND (SELECT json_extract(spec, '$.watch') FROM jobs WHERE id = new.job_id) IS NULL
BEGIN
    INSERT OR IGNORE INTO recipe_jobs VALUES (new.job_id);
END;
