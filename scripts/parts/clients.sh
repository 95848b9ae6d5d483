# The real agent clients, at the versions that the tests were written against.
set -eu
clients="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3"
folder=.tools/clients

[ "$(cat "$folder/installed" 2>/dev/null)" != "$clients" ] || exit 0
mkdir -p "$folder"
# shellcheck disable=SC2086
npm install --prefix "$folder" --no-audit --no-fund --no-package-lock --loglevel error $clients
echo "$clients" >"$folder/installed"
