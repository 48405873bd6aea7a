-- A spec's schedule and its promise to ingest were words. spec_as_data() reads them for the last time.
UPDATE jobs SET spec = spec_as_data(spec);
UPDATE versions SET spec = spec_as_data(spec) WHERE spec IS NOT NULL;
UPDATE jobs SET pending = json_set(pending, '$.spec', json(spec_as_data(json_extract(pending, '$.spec'))))
WHERE json_valid(pending) AND json_type(pending, '$.spec') = 'object';
UPDATE repairs SET confirmed = json_set(confirmed, '$.spec', json(spec_as_data(json_extract(confirmed, '$.spec'))))
WHERE json_valid(confirmed) AND json_type(confirmed, '$.spec') = 'object';

-- The ids of the jobs that it follows, as a JSON list. NULL if the clock starts it.
ALTER TABLE jobs ADD COLUMN follows TEXT
GENERATED ALWAYS AS (iif(json_valid(spec), json_extract(spec, '$.ticks.after'), NULL));
CREATE INDEX followers ON jobs (follows) WHERE follows IS NOT NULL;
