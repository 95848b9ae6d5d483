from woodshed.cli import options
from woodshed.cli.options import Json, Paths, Project

app = options.new_app()


@app.command()
def observe(paths: Paths = None, project: Project = None, as_json: Json = False) -> None:
    """Read what is new in your agents' transcripts."""
    from woodshed.cli.views.report import show_skipped, where_we_looked
    from woodshed.cli.views.terminal import reading_bar, show
    from woodshed.core.text import count

    with options.open_workspace(everywhere=True) as workspace:
        with reading_bar() as progress:
            observed = workspace.observe(paths or (), project=project, progress=progress)
        empty = not workspace.runs.list(limit=1)
    show_skipped(observed)
    if as_json:
        options.print_json(observed)
    elif empty:
        show(where_we_looked(observed))
    else:
        show(f"Read {count(observed.files, 'file')}: {count(observed.runs, 'new or longer run')}.")
