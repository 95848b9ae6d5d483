"""The repository and the tasks that `woodshed demo` works on."""
