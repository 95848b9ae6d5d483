# Sourced by the other scripts. `environment FOLDER [EXTRAS]` makes a virtual environment with
# Woodshed in it, and installs again only when the pins or the package's metadata have changed.

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)

find_python() {
    for candidate in "${PYTHON:-python3}" python3.13 python3.12 python3.11 python; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "woodshed: Python 3.11 or later is needed. Install it, or name it in PYTHON." >&2
    return 1
}

# Compiling every module takes longer than the install. Python compiles the few that it needs.
pip_install() {
    # uv is several times as fast, but reads none of pip's settings, so pip gets a try after it.
    (cd "$root" && {
        { command -v uv && uv pip install --python "$bin/python" "$@"; } ||
            "$bin/python" -m pip install --disable-pip-version-check --no-compile "$@"
    } >>"$venv/install.log" 2>&1) || {
        tail -n 20 "$venv/install.log" >&2
        echo "woodshed: the install failed. The whole log is $venv/install.log." >&2
        exit 1
    }
}

environment() {
    venv="$root/$1"
    wanted="$root ${2:-} $(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)"
    bin="$venv/bin"
    [ ! -d "$venv/Scripts" ] || bin="$venv/Scripts"
    [ "$(cat "$venv/installed" 2>/dev/null)" != "$wanted" ] || return 0

    echo "Setting up $1. This happens once." >&2
    if ! "$bin/python" -m pip --version >/dev/null 2>&1; then
        python=$(find_python) || exit 1
        "$python" -m venv --clear "$venv" >&2 || {
            echo "woodshed: cannot make $venv. On Debian and Ubuntu, install python3-venv." >&2
            exit 1
        }
        [ ! -d "$venv/Scripts" ] || bin="$venv/Scripts"
    fi
    : >"$venv/install.log"
    case ",${2:-}," in *,local,*)
        echo "The local model needs PyTorch, which can take a few minutes to install." >&2
        # Alone and first: left to resolve it with the rest, pip may pick a far larger build.
        # By pip, whose settings may name a smaller build.
        (uv() { false; } && pip_install torch==2.13.0) || exit 1
        ;;
    esac
    pip_install --constraint constraints.txt --editable ".${2:+[$2]}"
    echo "$wanted" >"$venv/installed"
}
