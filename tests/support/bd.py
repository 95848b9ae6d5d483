"""A stand-in for `bd create` and `bd list`, held to the source of Beads 1.0.3.

It takes only flags that cmd/bd/{create,list,flags}.go declare, and keeps their traps: the list
leaves out closed issues and stops at 50, a title is at most 500 bytes, and a link to an unknown
issue is only a warning. `.beads/fault` makes it misbehave.
"""

import argparse
import json
import os
import sys
from pathlib import Path

parser = argparse.ArgumentParser(allow_abbrev=False)
commands = parser.add_subparsers(dest="command", required=True)
create, listing = (commands.add_parser(name, allow_abbrev=False) for name in ("create", "list"))
create.add_argument("--title", required=True)
create.add_argument("--type", choices=["bug", "feature", "task", "epic", "chore", "decision"])
create.add_argument("--priority", type=int, choices=range(5))
for flag in ("--body-file", "--labels", "--deps", "--external-ref"):
    create.add_argument(flag)
listing.add_argument("--all", action="store_true")
listing.add_argument("--limit", type=int, default=50)
for command in (create, listing):
    command.add_argument("--json", action="store_true", required=True)


def reply(value):
    if os.environ.get("BD_JSON_ENVELOPE") == "1":
        value = {"schema_version": 1, "data": value}
    elif isinstance(value, dict):
        value = value | {"schema_version": 1}
    print(json.dumps(value, indent=2))


def main():
    given, database, faults = parser.parse_args(), Path(".beads/db.json"), Path(".beads/fault")
    if not database.exists():
        sys.exit("Error: no beads database found")
    issues, fault = json.loads(database.read_text()), faults.exists() and faults.read_text()
    if given.command == "list":
        if fault == "locked":
            sys.exit("Error: database is locked")
        if fault == "garbled":
            return print("No issues found.")
        shown = [each for each in issues if given.all or each["status"] != "closed"]
        return reply(shown[: given.limit or None])
    if len(given.title.encode()) > 500:
        sys.exit("Error: title must be 500 characters or less")
    issue = {
        "id": f"app-{len(issues) + 1}",
        "title": given.title,
        "description": sys.stdin.buffer.read().decode() if given.body_file == "-" else "",
        "status": "open",
        "priority": given.priority,
        "labels": given.labels.split(","),
        "external_ref": given.external_ref,
    }
    if given.deps:
        kind, _, target = given.deps.partition(":")
        if any(each["id"] == target for each in issues):
            issue["dependencies"] = [{"type": kind, "depends_on_id": target}]
        else:
            print(f"Warning: failed to add dependency {issue['id']} -> {target}", file=sys.stderr)
    database.write_text(json.dumps([*issues, issue]))
    return sys.exit("Error: commit failed") if fault == "lost reply" else reply(issue)


if __name__ == "__main__":
    main()
