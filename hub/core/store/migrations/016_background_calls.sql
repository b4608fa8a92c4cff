-- A JSON object of tool and call id, for last calls that outlasted the run's agent turn.
ALTER TABLE automation_runs ADD COLUMN background_calls TEXT NOT NULL DEFAULT '{}';
