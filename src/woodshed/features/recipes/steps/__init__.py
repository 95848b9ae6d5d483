"""One module for each command that a step can name. Each defines `COMMAND`."""
