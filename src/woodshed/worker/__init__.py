"""The headless worker. DBOS is imported here and nowhere else."""
