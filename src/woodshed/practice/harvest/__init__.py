"""Makes tasks from what a project already has: its commits and its findings."""
