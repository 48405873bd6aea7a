-- Jobs that a recipe wrote take the default for catch_up. Every other job keeps the value that it has.
UPDATE jobs SET spec = json_set(spec, '$.catch_up_choice', NULL)
WHERE json_valid(spec) AND (
    -- A repair leaves the source as it was.
    json_extract(spec, '$.source') = 'recognized'
    OR EXISTS (
        SELECT 1 FROM versions AS written JOIN versions AS live USING (job_id)
        WHERE job_id = jobs.id AND written.author = 'recipe' AND live.version = jobs.version
        -- Made by a slash command and not edited since, or rolled back to the recipe's script.
        AND ((json_extract(spec, '$.source') = 'slash' AND written.version = 1) OR live.script = written.script)
    )
);

-- A change that waits holds a whole spec, which would bring the old value back.
UPDATE jobs SET pending = json_set(pending, '$.spec.catch_up_choice', NULL)
WHERE json_valid(spec) AND json_valid(pending) AND json_type(spec, '$.catch_up_choice') = 'null'
AND json_extract(pending, '$.spec.catch_up') = json_extract(spec, '$.catch_up');

UPDATE repairs SET confirmed = json_set(confirmed, '$.spec.catch_up_choice', NULL)
WHERE json_valid(confirmed)
AND job_id IN (SELECT id FROM jobs WHERE json_valid(spec) AND json_type(spec, '$.catch_up_choice') = 'null');
