"""All SQL. Each module declares its tables and the queries on them."""
