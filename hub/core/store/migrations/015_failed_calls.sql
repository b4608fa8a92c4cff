-- A JSON list of the tools whose last call in the run's agent turn did not succeed.
ALTER TABLE automation_runs ADD COLUMN failed_calls TEXT NOT NULL DEFAULT '[]';
