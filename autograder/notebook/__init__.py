"""Running a submission's cells."""
