"""One module for each kind of job. It is named for the kind, and exports it as `KIND`."""
