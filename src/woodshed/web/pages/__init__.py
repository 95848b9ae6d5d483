"""One module for each part of the dashboard: read, call the API, name a template."""
