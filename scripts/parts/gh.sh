# The GitHub CLI, which the tracker's tests run against a local stand-in for GitHub.
set -eu
folder=.tools/gh

if ! command -v gh >/dev/null && [ ! -x "$folder/usr/bin/gh" ]; then
    mkdir -p "$folder"
    cd "$folder"
    apt-get download -qq gh || { apt-get update -qq && apt-get download -qq gh; }
    dpkg-deb --extract gh_*.deb .
    rm gh_*.deb
fi
