"""Tasks on disk: Harbor's folder format, a project's library, and workspaces to start in."""
