# The real agent clients, at the versions that the tests were written against.
set -eu
clients="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 opencode-ai@1.19.5"
mini="mini-swe-agent==2.4.6"
folder=.tools/clients

if [ "$(cat "$folder/installed" 2>/dev/null)" != "$clients" ]; then
    mkdir -p "$folder"
    # shellcheck disable=SC2086
    npm install --prefix "$folder" --no-audit --no-fund --no-package-lock --loglevel error $clients
    echo "$clients" >"$folder/installed"
fi

# An environment of its own, so that its many dependencies cannot stand in for ours.
if [ "$(cat "$folder/mini/installed" 2>/dev/null)" != "$mini" ]; then
    python3 -m venv --clear "$folder/mini"
    "$folder/mini/bin/pip" install --quiet --disable-pip-version-check --no-compile "$mini"
    echo "$mini" >"$folder/mini/installed"
fi
