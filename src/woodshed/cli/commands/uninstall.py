from typing import Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import Json, Yes
from woodshed.core.errors import RefusedError

app = options.new_app()


@app.command()
def uninstall(
    store: Annotated[bool, typer.Option("--store", help="Delete the store too.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Show, then remove, all that Woodshed installed."""
    from woodshed.cli.views.applied import show_removal
    from woodshed.cli.views.terminal import short_path, show
    from woodshed.core.text import count

    confirm = options.confirmer(yes)
    with options.open_workspace() as workspace:
        folder = short_path(str(workspace.uninstall.store_folder())) if store else None
        removal = workspace.uninstall.preview()
        if not as_json:
            show_removal(removal)
        if not dry_run:
            if removal.files and not confirm(f"Change {count(len(removal.files), 'file')}?"):
                raise RefusedError("Nothing was changed.")
            removal = workspace.uninstall.run(removal)
            said = f"The store stays, in {short_path(workspace.context.store.location)}."
            if folder and confirm(f"Delete {folder}, with all runs, findings and decisions?"):
                workspace.uninstall.delete_store()
                said = f"Deleted {folder}."
            if not as_json:
                show(f"Removed. {said}" if removal.files else said)
    if as_json:
        options.print_json(removal)
