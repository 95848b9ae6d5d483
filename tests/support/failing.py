"""Scripts for runs in which a command fails."""

NOT_SET = "Error: DATABASE_URL is not set"


def then(failing, error, *working, exit_code=1):
    def script(run):
        run.bash(failing, error, exit_code)
        for command in working:
            run.bash(command, "done")

    return script
