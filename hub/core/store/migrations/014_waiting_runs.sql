-- While a run is at a step that waits, when it goes on.
ALTER TABLE automation_runs ADD COLUMN resumes REAL;
