"""The known causes of failure. They are data: the TOML files here, and a repository's own."""
