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
