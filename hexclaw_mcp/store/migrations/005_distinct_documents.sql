-- Equal text no longer makes two documents one: they must have the same title and source too.
-- SQLite cannot drop the uniqueness of `digest`, so the table is made again.
CREATE TABLE new_documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- Of the text. NULL once deleted. The row goes when the last of its passages has left the index.
    digest BLOB,
    -- Never changed: taking a passage out of the index needs the same terms again.
    title TEXT NOT NULL,
    chars INTEGER NOT NULL,
    passages INTEGER NOT NULL,
    -- How many of its first passages should be in the index (all or none), and how many are.
    wanted INTEGER NOT NULL,
    indexed INTEGER NOT NULL DEFAULT 0
);
INSERT INTO sqlite_sequence SELECT 'new_documents', seq FROM sqlite_sequence WHERE name = 'documents';
INSERT INTO new_documents SELECT * FROM documents;
DROP TABLE documents;
ALTER TABLE new_documents RENAME TO documents;
CREATE INDEX documents_pending ON documents (passages) WHERE indexed != wanted;
CREATE INDEX documents_by_text ON documents (digest, title);
CREATE TRIGGER count_indexed_passages AFTER UPDATE OF indexed ON documents BEGIN
    UPDATE index_state SET passages = passages + new.indexed - old.indexed;
END;

-- Those that were joined come apart. The first to be stored keeps the id, and the runner indexes the others.
CREATE TABLE parts (old, title, source, new, PRIMARY KEY (old, title, source));
INSERT INTO parts
SELECT document_id, title, source,
       (SELECT seq FROM sqlite_sequence WHERE name = 'documents') + row_number() OVER (ORDER BY min(id))
FROM filings AS part GROUP BY document_id, title, source
HAVING min(id) > (SELECT min(id) FROM filings WHERE document_id = part.document_id);

INSERT INTO documents (id, digest, title, chars, passages, wanted)
SELECT new, digest, parts.title, chars, passages, passages FROM parts JOIN documents ON id = old;
INSERT INTO passages
SELECT id + ((new - old) << 14), start, text FROM parts JOIN passages ON id >= old << 14 AND id < (old + 1) << 14;
INSERT INTO document_tags SELECT tag, new FROM parts JOIN document_tags ON document_id = old;
UPDATE filings SET document_id = new FROM parts
WHERE document_id = old AND filings.title = parts.title AND filings.source = parts.source;
UPDATE documents SET wanted = 0
WHERE id IN (SELECT old FROM parts UNION SELECT new FROM parts)
AND (SELECT min(superseded) FROM filings WHERE document_id = documents.id);
DROP TABLE parts;
