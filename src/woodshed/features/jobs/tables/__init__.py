"""The tables of jobs and workers, and the queries on them."""
