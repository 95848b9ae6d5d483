"""The tables of recipe runs and interactions, and the queries on them."""
