-- The job's spec as it was when this version was replaced, so that rolling back restores more than the script.
ALTER TABLE versions ADD COLUMN spec TEXT;
