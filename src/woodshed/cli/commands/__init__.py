"""Each module is the command of its name, and holds a Typer `app`. It is found, not listed."""
