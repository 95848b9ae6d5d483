"""One module for each kind of job. Its `KIND` is registered under `woodshed.jobs`."""
